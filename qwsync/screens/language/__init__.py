"""How the leak and flaw screens read words and numbers."""
