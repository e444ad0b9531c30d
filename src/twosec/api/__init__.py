"""Enrolling, identifying and comparing the voices in a user's own files: what the twosec command calls."""
