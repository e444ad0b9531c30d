"""What a recording sounds like, whoever speaks: the spectra of its floor, its middle and its peaks.

Noise and reverberation lift the floor, a microphone tilts all three, and a line empties the outer bands.
"""

import numpy as np

from twosec.arrays import Floats
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra

BANDS = CepstraSettings(
    sample_frequency=0,
    frame_length=32,
    frame_shift=16,
    preemphasis_coefficient=0,
    window_type="hanning",
    num_mel_bins=20,
    num_ceps=0,
    use_energy=False,
)
QUANTILES = np.array([0.1, 0.5, 0.9])
PROFILE_SIZE = len(QUANTILES) * BANDS.num_mel_bins


def spectral_profile(samples: Floats, rate: int, range_db: float = np.inf) -> Floats:
    """[PROFILE_SIZE] log band powers. What lies `range_db` below the peaks counts as empty."""
    bands = np.sort(compute_cepstra(samples, rate, BANDS), axis=0)
    profile = bands[(QUANTILES * len(bands)).astype(int)]
    return np.asarray(np.logaddexp(profile, profile.max() - range_db * np.log(10) / 10).ravel())
