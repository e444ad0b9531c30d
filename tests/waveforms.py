"""Periodic signals whose harmonics are known exactly."""

import numpy as np

RATE = 16000


def harmonic_signal(f0, amplitudes, phases, seconds=0.3, rate=RATE, start=0.0):
    """The sum of A_h sin(2 pi (h f0 t + phase_h)), with phases in cycles and t from `start` seconds."""
    time = start + np.arange(round(seconds * rate)) / rate
    cycles = np.outer(np.arange(1, len(amplitudes) + 1), f0 * time) + np.asarray(phases)[:, None]
    return (np.asarray(amplitudes) @ np.sin(2 * np.pi * cycles) / 20).astype(np.float32)


def sawtooth(f0, seconds=0.3, rate=RATE, start=0.0):
    numbers = np.arange(1, int(0.47 * rate / f0) + 1)
    return harmonic_signal(f0, 1 / numbers, 0 * numbers, seconds, rate, start)


def vowel(f0, formants=(700, 1200, 2600), seconds=0.3, start=0.0):
    """A sawtooth through resonators, in its steady state."""
    numbers = np.arange(1, int(0.47 * RATE / f0) + 1)
    s = 2j * np.pi * f0 * numbers
    poles = -np.pi * 90 + 2j * np.pi * np.array(formants)[:, None]
    spectrum = np.prod(abs(poles) ** 2 / ((s - poles) * (s - poles.conj())), axis=0) / numbers
    return harmonic_signal(f0, abs(spectrum), np.angle(spectrum) / (2 * np.pi), seconds, RATE, start)


def hiss(seconds, level, seed=0):
    return (level * np.random.default_rng(seed).standard_normal(round(seconds * RATE))).astype(np.float32)


def circular_distance(a, b):
    return np.abs((a - b + 0.5) % 1 - 0.5)
