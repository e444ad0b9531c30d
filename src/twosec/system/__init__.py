"""A whole recogniser, and its saved form."""
