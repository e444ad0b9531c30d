"""A signature of what is said, whoever says it: which changes of the spectrum follow which, and how soon.

Two readings of one sentence have like signatures. It needs no model and no language.
"""

import numpy as np

from twosec.arrays import Floats
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra

BROAD_SHAPE = CepstraSettings(
    sample_frequency=8000,
    frame_length=40,
    frame_shift=20,
    num_mel_bins=16,
    low_freq=300,
    high_freq=3400,
    num_ceps=5,
    use_energy=False,
    norm_means=True,
    norm_vars=True,
)
CHANGE_FRAMES = 3
# Past a third of a second, two speakers' paces have drifted too far apart.
LAGS = range(CHANGE_FRAMES, 19, CHANGE_FRAMES)
SIGNATURE_SIZE = len(LAGS) * BROAD_SHAPE.num_ceps**2


def text_signature(samples: Floats, rate: int) -> Floats:
    """[SIGNATURE_SIZE]: the correlations between the changes of the first cepstra, at each lag."""
    cepstra = compute_cepstra(samples, rate, BROAD_SHAPE).astype(np.float64)
    changes = cepstra[CHANGE_FRAMES:] - cepstra[:-CHANGE_FRAMES]
    # How the cepstra move together at one instant tells the voice and the channel, so that is whitened away.
    sums, directions = np.linalg.eigh(changes.T @ changes)
    changes = changes @ (directions / np.sqrt(sums.clip(min=1e-6))) @ directions.T
    return np.concatenate([(changes[:-lag].T @ changes[lag:]).ravel() for lag in LAGS])
