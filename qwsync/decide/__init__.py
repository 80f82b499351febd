"""What waits for a verdict, and the two ways of giving one: key by key, or in a sheet."""
