"""Files: read in pieces, and written so that a killed run leaves none half made."""
