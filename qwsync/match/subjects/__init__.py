"""Which subject a question belongs under."""
