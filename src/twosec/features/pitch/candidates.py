"""The likeliest periods of each frame, from a generalised autocorrelation.

It is the transform of the magnitude spectrum, not the power. That flattens the formants, so a strong
second harmonic is not taken for the pitch when the telephone band has removed the first.
"""

import functools
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.features.fourier import windowed_power

RATE = 4000
CANDIDATES = 4

_LAG_RATE = 8000
_BAND_CORNERS_HZ = (20, 60, 1100, 1500)
_WEAKEST_PEAK = 0.15
# Every multiple of the period correlates as well as the period, so shorter ones get a head start.
_OCTAVE_BONUS = 0.02
_BLOCK_FRAMES = 512
# The window's taper is the square of a cosine. Undoing all of it would raise noise at long lags too far.
_TAPER_POWER = 1.5


@dataclass(frozen=True)
class Candidates:
    """Each array is [CANDIDATES, frames]. An empty place has a merit below zero."""

    log2_f0: Floats
    periodicity: Floats
    merit: Floats


def find_candidates(frames: Floats, min_f0: float, max_f0: float) -> Candidates:
    """The best peaks of the correlation of frames [frames, length], sampled at RATE."""
    lags = np.arange(int(_LAG_RATE / max_f0) - 1, int(_LAG_RATE / min_f0) + 3)
    correlation = _correlate(frames, int(lags[0]), int(lags[-1]))
    flat = correlation.reshape(-1)  # one long row is compared faster than many short ones
    is_peak = np.zeros(correlation.shape, bool)
    is_peak.reshape(-1)[1:-1] = (flat[1:-1] > flat[:-2]) & (flat[1:-1] >= flat[2:])
    is_peak &= correlation > _WEAKEST_PEAK
    is_peak[:, 0] = is_peak[:, -1] = False
    frame, column = np.divmod(peaks := np.flatnonzero(is_peak), len(lags))

    before, at, after = (flat.take(peaks + step) for step in (-1, 0, 1))
    offset = 0.5 * (before - after) / ((before - at) + (after - at))
    periodicity = np.minimum(at - 0.25 * (before - after) * offset, 1)
    log2_f0 = np.log2(np.clip(_LAG_RATE / (lags[0] + column + offset), min_f0, max_f0))
    merit = periodicity + _OCTAVE_BONUS * (log2_f0 - np.log2(min_f0))

    # Merits lie in (0, 2), so one sort orders the peaks by frame and then from the best down.
    order = np.argsort(2 * frame - merit)
    counts = np.bincount(frame, minlength=len(frames))
    rank = np.arange(len(frame)) - (np.cumsum(counts) - counts)[frame]
    kept = np.flatnonzero(rank < CANDIDATES)
    table = np.full((3, CANDIDATES, len(frames)), -1, np.float32)
    for plane, values in zip(table, (log2_f0, periodicity, merit), strict=True):
        plane[rank[kept], frame[kept]] = values[order[kept]]
    return Candidates(*table)


def _correlate(frames: Floats, first_lag: int, last_lag: int) -> Floats:
    """[frames, lags], near 1 where the lag is a period."""
    window, size, basis = _transform(frames.shape[1], first_lag, last_lag)
    sums = np.empty((len(frames), basis.shape[1]), np.float32)
    for block in blocks(len(frames), _BLOCK_FRAMES):
        power = windowed_power(frames[block], window, size)
        np.matmul(np.sqrt(power[:, : len(basis)]), basis, out=sums[block])
    return np.asarray(sums[:, 1:] / np.maximum(sums[:, :1], np.finfo(np.float32).tiny))


@functools.cache
def _transform(length: int, first_lag: int, last_lag: int) -> tuple[Floats, int, Floats]:
    """The window, the FFT size, and the matrix [bins, 1 + lags] from magnitudes to lag 0 and the lags.

    The matrix also limits the band, interpolates between samples and undoes the window's taper.
    """
    size = 1 << int(np.ceil(np.log2(1.25 * length)))
    window = np.sin(np.pi * (np.arange(length) + 0.5) / length) ** 2
    seconds = np.r_[0, first_lag : last_lag + 1] / _LAG_RATE
    hertz = np.arange(0, _BAND_CORNERS_HZ[-1], RATE / size)
    band = np.interp(hertz, _BAND_CORNERS_HZ, (0, 1, 1, 0))
    taper = np.cos(np.pi * seconds * RATE / length) ** _TAPER_POWER
    basis = band[:, None] * np.cos(2 * np.pi * np.outer(hertz, seconds)) / taper
    return window.astype(np.float32), size, basis.astype(np.float32)
