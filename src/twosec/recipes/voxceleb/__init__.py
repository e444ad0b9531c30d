"""Verification on pairs of recordings, as VoxCeleb lists them."""
