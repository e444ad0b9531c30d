"""Where the speech is, and how good a recording is."""
