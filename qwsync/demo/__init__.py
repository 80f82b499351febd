"""A small bench and corpora, with faults worth finding."""
