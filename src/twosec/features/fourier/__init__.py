"""The Fourier transforms of many frames: by NumPy or, for hours of audio, by compiled loops.

The two agree to rounding. The loops are several times as fast, but take half a second to load.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from twosec.arrays import Complexes, Floats, unbuffered

LEAST_COMPILED_LENGTH = 32

_is_compiled = ContextVar("is_compiled", default=False)


@contextmanager
def compiled_transforms(wanted: bool = True) -> Iterator[None]:
    token = _is_compiled.set(wanted)
    try:
        yield
    finally:
        _is_compiled.reset(token)


def is_compiled() -> bool:
    return _is_compiled.get()


def uses_loops(length: int, size: int) -> bool:
    """For frames of this length, padded to this size."""
    return is_compiled() and length >= LEAST_COMPILED_LENGTH and size.bit_count() == 1


def windowed_power(frames: Floats, window: Floats, size: int) -> Floats:
    """[frames, length] times the window and padded to `size`, to power spectra [frames, size // 2 + 1]."""
    if uses_loops(len(window), size):
        from twosec.features.fourier import loops

        return loops.windowed_power(frames, window, size)
    padded = np.empty((len(frames), size), np.float32)
    padded[:, len(window) :] = 0
    with unbuffered():
        # This undoes the FFT's "forward" scaling, without which NumPy would work in float64.
        np.multiply(frames, size * window, out=padded[:, : len(window)])
    spectra: Complexes = np.fft.rfft(padded, norm="forward")
    parts = spectra.view(np.float32).reshape(-1)
    np.square(parts, out=parts)
    return np.asarray(parts[::2] + parts[1::2]).reshape(spectra.shape)
