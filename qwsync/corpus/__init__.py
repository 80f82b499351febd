"""Local question files: one module per format, and one mapper for all."""
