"""Two-way sync: a site with a folder of question files, or with another site."""
