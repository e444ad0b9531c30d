"""Readers of real corpora, and synthetic voices written in their layouts."""
