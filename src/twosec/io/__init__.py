"""Files: audio, tables, data directories, archives, confs and fingerprints."""
