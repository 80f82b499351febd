"""One module per section of the audit: Bench and corpora in, metrics and findings out."""
