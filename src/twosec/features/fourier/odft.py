"""The odd-frequency DFT, read at its bins, between them or at its peaks."""

import functools
from typing import Any

import numpy as np

from twosec.arrays import Complexes, Floats, Ints
from twosec.features.fourier import uses_loops
from twosec.features.framing import cut_frames


def windowed_odft(samples: Floats, starts: Ints, windows: Floats, shapes: Ints, size: int) -> "Odft":
    """Of frames times `windows[shapes]`, padded at both ends to `size`. They must lie within the samples."""
    length = windows.shape[1]
    frames = np.zeros((len(starts), size), np.float32)
    middle = frames[:, (size - length) // 2 : (size + length) // 2]
    np.multiply(cut_frames(samples, starts, length), windows[shapes], out=middle)
    return Odft(frames)


def odft_between(
    samples: Floats, starts: Ints, windows: Floats, shapes: Ints, positions: Floats
) -> Complexes:
    """`Odft.between` of frames that are padded to twice their length."""
    if uses_loops(length := windows.shape[1], 2 * length):
        from twosec.features.fourier import loops

        return loops.odft_between(samples, starts, windows, shapes, positions)
    return windowed_odft(samples, starts, windows, shapes, 2 * length).between(positions)


class Odft:
    """The ODFT of real frames [frames, size], whose bin k is centred on (k + 1/2) / size cycles a sample."""

    def __init__(self, frames: Floats) -> None:
        # One complex FFT of half the size gives the even bins; the odd ones are their mirror images.
        half = frames.shape[1] // 2
        twiddles, self._places, self._mirror, self._to_centre = odft_tables(2 * half)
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
        weights = cubic_weights((positions - below).astype(np.float32))
        return np.asarray(sum(weight * self.at(below + step) for step, weight in enumerate(weights, -1)))

    def peaks(self, bins: Ints, reach: Floats) -> tuple[Ints, Floats]:
        """The largest bin within `reach` [frames] of each of `bins`, and the true peak's offset from it."""
        steps = np.arange(-int(reach.max()), int(reach.max()) + 1)
        near = bins[:, :, None] + np.clip(steps, -reach[:, None, None], reach[:, None, None]).astype(np.intp)
        sizes = np.abs(self.at(near.reshape(len(bins), -1))).reshape(near.shape)
        best = np.take_along_axis(near, sizes.argmax(axis=2)[:, :, None], axis=2)[:, :, 0]
        before, at, after = (np.log(np.abs(self.at(best + step)) + 1e-20) for step in (-1, 0, 1))
        return best, np.clip(0.5 * (before - after) / np.minimum(before - 2 * at + after, -1e-6), -0.5, 0.5)


def cubic_weights(x: Any) -> tuple[Any, ...]:
    """Of the values at -1, 0, 1 and 2, for the value at x."""
    outer, inner = x * (x - 1) / 6, (x + 1) * (x - 2) / 2
    return outer * (2 - x), inner * (x - 1), -inner * x, outer * (x + 1)


@functools.cache
def odft_tables(size: int) -> tuple[Complexes, Ints, Floats, Complexes]:
    bins = np.arange(size // 2)
    odd = bins % 2 == 1
    twiddles = -0.5j * size * np.exp(-1j * np.pi * bins / size)
    to_centre = 1j * np.exp(1j * np.pi * (bins + 0.5) * (size - 1) / size)
    places = np.where(odd, size - 1 - bins, bins) // 2
    return twiddles.astype("F"), places, np.where(odd, -1, 1).astype("f"), to_centre.astype("F")
