"""The library code of egs/vowels."""
