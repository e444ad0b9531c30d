"""Generated noise. Each function returns float32 samples [length] at an arbitrary level."""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Floats
from twosec.features.augment.channels import random_ripples

_CURVE_POINTS = 257
_PINK_FLOOR_HZ = 20.0


def white_noise(length: int, rng: np.random.Generator) -> Floats:
    """Independent Gaussian samples."""
    return rng.standard_normal(length, dtype=np.float32)


def stable_noise(length: int, alpha: float, rng: np.random.Generator) -> Floats:
    """Independent symmetric alpha-stable samples of unit scale (Chambers, Mallows and Stuck).

    Independence makes the spectrum white whatever alpha is. Alpha 2 is Gaussian, 1 is Cauchy.
    """
    angle = rng.uniform(-np.pi / 2, np.pi / 2, length)
    stretch = np.cos((1 - alpha) * angle) / rng.standard_exponential(length)
    values = np.sin(alpha * angle) / np.cos(angle) ** (1 / alpha) * stretch ** (1 / alpha - 1)
    return np.asarray(values, np.float32)


def pink_noise(length: int, rate: int, rng: np.random.Generator) -> Floats:
    """Gaussian noise that falls 3 dB an octave above 20 Hz, with no inaudible rumble below."""
    hertz = _bin_positions(length) * rate / 2
    gain = (hertz >= _PINK_FLOOR_HZ) / np.sqrt(np.maximum(hertz, _PINK_FLOOR_HZ))
    return _shaped_noise(length, gain, rng)


def coloured_noise(length: int, rate: int, rng: np.random.Generator) -> Floats:
    """Steady Gaussian noise with a random spectrum: a slope, broad humps and narrow whines."""
    position = np.linspace(0, 1, _CURVE_POINTS)
    hertz = position * rate / 2
    level_db = rng.uniform(-8, 2) * np.log2(1 + hertz / rng.uniform(50, 800))
    level_db += random_ripples(np.sqrt(position), 12, rng.uniform(1, 6), rng)
    for centre in rng.uniform(0, 1, rng.integers(4)):
        width = rng.uniform(0.003, 0.03)
        level_db += rng.uniform(3, 18) / (1 + ((position - centre) / width) ** 2)
    gain = np.interp(_bin_positions(length), position, 10 ** (level_db / 20))
    return _shaped_noise(length, gain, rng)


def machine_noise(length: int, rate: int, rng: np.random.Generator) -> Floats:
    """A steady hum of coloured noise, with a second that swells and fades and a third that knocks."""
    layers = (
        coloured_noise(length, rate, rng),
        coloured_noise(length, rate, rng) * _swells(length, rate, rng),
        coloured_noise(length, rate, rng) * _knocks(length, rate, rng),
    )
    return _blend(layers, np.r_[0, rng.uniform(-15, 5, 2)])


def babble_noise(length: int, voices: Sequence[Floats], talkers: int, rng: np.random.Generator) -> Floats:
    """`talkers` of the recordings in `voices`, all at once and equally loud."""
    chosen = rng.choice(len(voices), talkers, replace=len(voices) < talkers)
    return _blend([excerpt(length, voices[index], rng) for index in chosen], np.zeros(talkers))


def excerpt(length: int, recording: Floats, rng: np.random.Generator) -> Floats:
    """A stretch of the recording from a random start, looped if the recording is too short."""
    spare = len(recording) - length
    if spare < 0:
        return np.resize(np.roll(recording, rng.integers(len(recording))), length)
    start = rng.integers(spare + 1)
    stretch = recording[start : start + length]
    if stretch.any():
        return stretch
    # Digital silence cannot be scaled to any SNR, so move on to where there is sound.
    return np.resize(np.roll(recording, -rng.choice(np.flatnonzero(recording))), length)


def _bin_positions(length: int) -> Floats:
    """The bins, from 0 to 1 at half the rate, of a quick FFT that covers `length` samples."""
    from scipy.fft import next_fast_len

    return np.linspace(0, 1, next_fast_len(length // 2 + 1, real=True) + 1)


def _shaped_noise(length: int, gain: Floats, rng: np.random.Generator) -> Floats:
    """Gaussian noise whose amplitude spectrum is `gain`, given at _bin_positions(length)."""
    from scipy.fft import irfft

    spectrum = white_noise(2 * len(gain), rng).view(np.complex64) * gain.astype(np.float32)
    return np.asarray(irfft(spectrum)[:length])


def _swells(length: int, rate: int, rng: np.random.Generator) -> Floats:
    """An envelope that wanders up and down between 1 and 12 times a second."""
    turns = 2 + int(length / rate * rng.uniform(1, 12))
    heights = 10 ** (rng.normal(0, rng.uniform(2, 9), turns) / 20)
    return np.interp(np.linspace(0, turns - 1, length), np.arange(turns), heights).astype("f")


def _knocks(length: int, rate: int, rng: np.random.Generator) -> Floats:
    """An envelope of sudden onsets at random times, each dying away within 20 to 400 ms."""
    decay = np.exp(-np.linspace(0, 5, round(rate * 0.02 * 20 ** rng.random()), dtype=np.float32))
    envelope = np.zeros(length + len(decay), np.float32)
    for start in rng.integers(length, size=1 + rng.poisson(length / rate * rng.uniform(0.5, 8))):
        envelope[start : start + len(decay)] += rng.lognormal(0, 0.5) * decay
    return envelope[:length]


def _blend(layers: Sequence[Floats], levels_db: Floats) -> Floats:
    """Add the layers with their energies at the given relative levels."""
    total = np.zeros(len(layers[0]), np.float32)
    for layer, level_db in zip(layers, levels_db, strict=True):
        total += layer * float(10 ** (level_db / 20) / np.linalg.norm(layer))
    return total
