"""Plans: what an import or a repair would do. Nothing here writes to a bench."""
