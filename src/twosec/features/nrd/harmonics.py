"""Amplitude, frequency and phase of each harmonic, by the odd-frequency DFT of a few periods."""

import functools
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Complexes, Floats, Ints
from twosec.features.framing import cut_frames
from twosec.settings import Settings, option

_POWERS = {"sine": 1, "hanning": 2}
_WINDOWS_PER_OCTAVE = 96
_PADDING_OCTAVES = 1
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
    padding = _PADDING_OCTAVES if settings.find_peaks or settings.interpolate else 0
    margin = 1 << int(octaves.max()) + padding
    first, end = int(centres.min()) - margin, int(centres.max()) + margin
    stretch = np.zeros(end - first, np.float32)
    stretch[max(-first, 0) : len(samples) - first] = samples[max(first, 0) : end]

    for octave in range(int(octaves.min()), int(octaves.max()) + 1):
        rows = np.flatnonzero(octaves == octave)
        if not len(rows):
            continue
        size = 2 << octave + padding
        frames = cut_frames(stretch, centres[rows] - first - size // 2, size)
        windows = _windows(settings.window_type, size, 2 << octave)
        spectra = _Odft(frames * windows[shapes[rows].astype(np.intp)])
        positions = hertz[rows] * (size / rate)
        if settings.interpolate and not settings.find_peaks:
            values[rows] = spectra.between(positions - 0.5)
            continue
        bins = positions.astype(np.intp)
        if settings.find_peaks:
            bins, offsets = spectra.peaks(bins, _PEAK_REACH * f0[rows] * size / rate)
            hertz[rows] = (bins + 0.5 + offsets) * rate / size
        values[rows] = spectra.at(bins)
    return Harmonics(values, hertz, numbers <= highest)


class _Odft:
    """The ODFT of real frames [frames, size], whose bin k is centred on (k + 1/2) / size cycles a sample."""

    def __init__(self, frames: Floats) -> None:
        # One complex FFT of half the size gives the even bins; the odd ones are their mirror images.
        half = frames.shape[1] // 2
        twiddles, self._places, self._mirror, self._to_centre = _odft_tables(2 * half)
        folded = np.empty((len(frames), half), np.complex64)
        folded.real, folded.imag = frames[:, half:], frames[:, :half]
        folded *= twiddles
        self._even_bins = np.fft.fft(folded, norm="forward")  # with this norm, NumPy stays in float32
        self._row_starts = half * np.arange(len(frames))[:, None]

    def at(self, bins: Ints) -> Complexes:
        """Bins [frames, any], as sine phases at the centre of the frame."""
        values: Complexes = self._even_bins.take(self._row_starts + self._places.take(bins, mode="clip"))
        values.imag *= self._mirror.take(bins, mode="clip")
        values *= self._to_centre.take(bins, mode="clip")
        return values

    def between(self, positions: Floats) -> Complexes:
        """As `at`, for fractional bins, by Lagrange's cubic through the four nearest.

        The window's nulls fall on the other harmonics only when it is tuned to exactly this one. Off by part
        of a bin, they leak in with phases that turn with time, so the reading depends on where the frame is.
        """
        below = positions.astype(np.intp)
        x = (positions - below).astype(np.float32)
        outer, inner = x * (x - 1) / 6, (x + 1) * (x - 2) / 2
        weights = outer * (2 - x), inner * (x - 1), -inner * x, outer * (x + 1)
        return np.asarray(sum(weight * self.at(below + step) for step, weight in enumerate(weights, -1)))

    def peaks(self, bins: Ints, reach: Floats) -> tuple[Ints, Floats]:
        """The largest bin within `reach` [frames] of each of `bins`, and the true peak's offset from it."""
        steps = np.arange(-int(reach.max()), int(reach.max()) + 1)
        near = bins[:, :, None] + np.clip(steps, -reach[:, None, None], reach[:, None, None]).astype(np.intp)
        sizes = np.abs(self.at(near.reshape(len(bins), -1))).reshape(near.shape)
        best = np.take_along_axis(near, sizes.argmax(axis=2)[:, :, None], axis=2)[:, :, 0]
        before, at, after = (np.log(np.abs(self.at(best + step)) + 1e-20) for step in (-1, 0, 1))
        return best, np.clip(0.5 * (before - after) / np.minimum(before - 2 * at + after, -1e-6), -0.5, 0.5)


@functools.cache
def _odft_tables(size: int) -> tuple[Complexes, Ints, Floats, Complexes]:
    bins = np.arange(size // 2)
    odd = bins % 2 == 1
    twiddles = -0.5j * size * np.exp(-1j * np.pi * bins / size)
    to_centre = 1j * np.exp(1j * np.pi * (bins + 0.5) * (size - 1) / size)
    places = np.where(odd, size - 1 - bins, bins) // 2
    return twiddles.astype("F"), places, np.where(odd, -1, 1).astype("f"), to_centre.astype("F")


@functools.cache
def _windows(kind: str, size: int, longest: int) -> Floats:
    """[_WINDOWS_PER_OCTAVE, size]: centred windows of up to `longest` samples, with a gain of one."""
    lengths = longest * 2 ** (np.arange(1 - _WINDOWS_PER_OCTAVE, 1)[:, None] / _WINDOWS_PER_OCTAVE)
    position = (np.arange(size) - (size - 1) / 2) / lengths
    windows = np.cos(np.pi * position) ** _POWERS[kind] * (np.abs(position) < 0.5)
    return np.asarray(2 * windows / windows.sum(axis=1, keepdims=True), np.float32)
