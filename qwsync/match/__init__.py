"""How questions relate to each other."""
