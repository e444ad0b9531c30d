"""Signal processing on arrays of samples. Knows nothing of files or speakers."""
