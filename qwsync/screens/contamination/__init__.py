"""Was a file in a model's training data? The tests of Oren et al. 2023, arXiv 2310.17623."""
