"""Writing files so that a killed run or a full disk leaves none half made."""
