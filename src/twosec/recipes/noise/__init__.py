"""The library code of egs/noise."""
