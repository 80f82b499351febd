"""Sources read a site into rows; `assemble` makes a Bench of them."""
