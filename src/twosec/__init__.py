"""Speaker recognition from two seconds of speech."""

__version__ = "0.1.0"
