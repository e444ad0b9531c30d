"""Small statistics of tracks that have a value a frame."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from twosec.arrays import Floats


def decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power + 1e-20))


def quantile(values: Floats, share: float) -> Floats:
    """Of each column. The first call of np.quantile spends 15 ms on imports."""
    return np.asarray(np.sort(values, axis=0)[int(share * len(values))])


def cosine(first: Floats, second: Floats) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-12))


def sliding(values: NDArray[Any], frames: int) -> NDArray[Any]:
    """A view with a new last axis: the `frames` frames around each. The end frames repeat."""
    places = np.arange(-(frames // 2), len(values) + (frames - 1) // 2).clip(0, len(values) - 1)
    return sliding_window_view(values[places], frames, axis=0)
