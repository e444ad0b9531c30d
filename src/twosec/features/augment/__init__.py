"""Simulated rooms, noise, handsets and lines."""
