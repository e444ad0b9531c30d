"""Models of feature vectors. Knows nothing of files or audio."""
