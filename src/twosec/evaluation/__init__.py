"""From scores to figures. Knows nothing of audio."""
