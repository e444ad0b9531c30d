"""The library code of egs/timit."""
