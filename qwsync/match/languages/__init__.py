"""What language a question is in, and which questions translate each other."""
