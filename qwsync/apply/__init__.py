"""Apply and roll back a plan: the only code, Python or PHP, that writes to a bench."""
