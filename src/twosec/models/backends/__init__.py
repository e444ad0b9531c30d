"""Back ends. `--backend=gmm-ubm` in a system's conf names the module gmm_ubm here."""
