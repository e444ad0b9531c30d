"""Front ends. `--front-end=cepstra` in a system's conf names the module cepstra here."""
