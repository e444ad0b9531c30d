"""The library code of egs/forensic."""
