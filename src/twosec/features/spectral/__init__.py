"""Spectra, filterbanks and cepstra."""
