"""Amplitude, frequency and phase of each harmonic, by the odd-frequency DFT of a few periods."""

import functools
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Complexes, Floats, Ints
from twosec.features.fourier.odft import odft_between, windowed_odft
from twosec.settings import Settings, option

_POWERS = {"sine": 1, "hanning": 2}
_WINDOWS_PER_OCTAVE = 96
_PEAK_REACH = 0.25  # of the pitch, either way


@dataclass(frozen=True)
class WindowSettings(Settings):
    window_type: str = option(
        "hanning", "sine is the thesis's; its square leaks less", choices=tuple(_POWERS)
    )
    periods: float = option(
        4.0, "least periods in the window; n + 0.5 suits sine, and n hanning", minimum=3, maximum=50
    )
    min_window: float = option(
        0.0, "whole periods are added until it is this long, ms", minimum=0, maximum=200
    )
    find_peaks: bool = option(
        False, "read each harmonic at its spectral peak, not at a multiple of the pitch"
    )
    interpolate: bool = option(
        True, "without --find-peaks, read between the bins; the nearest bin is quicker, and leaks more"
    )


@dataclass(frozen=True)
class Harmonics:
    """Each array is [frames, harmonics], the fundamental first.

    A value is A exp(j phase) for the component A sin(wt + phase), with t = 0 at the window's centre.
    Harmonics above the band are not `present`, and repeat the last one that is.
    """

    values: Complexes
    hertz: Floats
    present: Bools


def measure_harmonics(
    samples: Floats, rate: int, centres: Ints, f0: Floats, settings: WindowSettings, count: int, top_hz: float
) -> Harmonics:
    """The first `count` harmonics below `top_hz`, in windows round the samples `centres` [frames]."""
    numbers = np.arange(1, count + 1, dtype=np.float32)
    highest = np.floor(top_hz / f0)[:, None]
    hertz = np.minimum(numbers, highest) * f0[:, None]
    values = np.empty(hertz.shape, np.complex64)

    # With the periods that suit it, the window has a null on every harmonic but the one being read.
    periods = settings.periods + np.ceil(np.maximum(settings.min_window / 1000 * f0 - settings.periods, 0))
    length = np.minimum(periods * rate / f0, max(len(samples), 8))
    # A window that would cross an end slides inwards, which leaves the relative phases as they are.
    centres = np.clip(centres, length / 2, len(samples) - length / 2).astype(np.intp)
    octaves, shapes = np.divmod(np.rint(np.log2(length) * _WINDOWS_PER_OCTAVE) - 1, _WINDOWS_PER_OCTAVE)
    padding = int(settings.find_peaks or settings.interpolate)  # octaves
    margin = 1 << int(octaves.max())
    first, end = int(centres.min()) - margin, int(centres.max()) + margin
    stretch = np.zeros(end - first, np.float32)
    stretch[max(-first, 0) : len(samples) - first] = samples[max(first, 0) : end]

    for octave in range(int(octaves.min()), int(octaves.max()) + 1):
        rows = np.flatnonzero(octaves == octave)
        if not len(rows):
            continue
        size, windows = 2 << octave + padding, _windows(settings.window_type, 2 << octave)
        frames = stretch, centres[rows] - first - (1 << octave), windows, shapes[rows].astype(np.intp)
        positions = hertz[rows] * (size / rate)
        if settings.interpolate and not settings.find_peaks:
            values[rows] = odft_between(*frames, positions - 0.5)
            continue
        spectra = windowed_odft(*frames, size)
        bins = positions.astype(np.intp)
        if settings.find_peaks:
            bins, offsets = spectra.peaks(bins, _PEAK_REACH * f0[rows] * size / rate)
            hertz[rows] = (bins + 0.5 + offsets) * rate / size
        values[rows] = spectra.at(bins)
    return Harmonics(values, hertz, numbers <= highest)


@functools.cache
def _windows(kind: str, longest: int) -> Floats:
    """[_WINDOWS_PER_OCTAVE, longest]: centred windows, with a gain of one."""
    lengths = longest * 2 ** (np.arange(1 - _WINDOWS_PER_OCTAVE, 1)[:, None] / _WINDOWS_PER_OCTAVE)
    position = (np.arange(longest) - (longest - 1) / 2) / lengths
    windows = np.cos(np.pi * position) ** _POWERS[kind] * (np.abs(position) < 0.5)
    return np.asarray(2 * windows / windows.sum(axis=1, keepdims=True), np.float32)
