"""Text-dependent verification: the right speaker, saying the right phrase."""
