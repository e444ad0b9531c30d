"""Linear prediction, for many frames at once."""

import numpy as np

from twosec.arrays import Floats

# White noise at -60 dB keeps the recursion stable on pure tones and band-limited audio.
NOISE_FLOOR = 1e-6


def lag_transform(fft_length: int, order: int) -> Floats:
    """[bins, order + 1]: takes a one-sided power spectrum to the autocorrelation."""
    bins = np.arange(fft_length // 2 + 1)
    mirrored = np.where((bins == 0) | (2 * bins == fft_length), 1, 2)
    basis = np.cos(2 * np.pi / fft_length * np.outer(bins, np.arange(order + 1)))
    return np.asarray(basis * mirrored[:, None] / fft_length)


def levinson(autocorrelation: Floats) -> tuple[Floats, Floats]:
    """[frames, order + 1] to the inverse filters 1 + a1/z + ... (same shape) and residual energies."""
    lags = np.array(autocorrelation.T, dtype=np.float64, order="C")
    filters = np.zeros_like(lags)
    filters[0] = 1
    residual = lags[0] * (1 + NOISE_FLOOR) + np.finfo(np.float32).tiny
    for order in range(1, len(lags)):
        reflection = -np.einsum("kt,kt->t", filters[:order], lags[order:0:-1]) / residual
        filters[1 : order + 1] += reflection * filters[order - 1 :: -1]
        residual = residual * (1 - reflection**2)
    return filters.T, residual


def lpc_cepstra(filters: Floats, log_residual: Floats, count: int) -> Floats:
    """[frames, count]: c0, c1, ... of the all-pole model's log magnitude, c0 being the log residual."""
    taps = np.zeros((max(count, filters.shape[1]), len(filters)))
    taps[: filters.shape[1]] = filters.T
    cepstra = np.zeros((count, len(filters)))
    cepstra[0] = log_residual
    for n in range(1, count):
        cepstra[n] = -taps[n] - np.einsum(
            "k,kt,kt->t", np.arange(1, n) / n, cepstra[1:n], taps[n - 1 : 0 : -1]
        )
    return cepstra.T
