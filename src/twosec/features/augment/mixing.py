"""Add noise to speech at an exact signal-to-noise ratio."""

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError

_BLOCK_SECONDS = 0.02
# ITU-T P.56 counts as active what lies within this margin of the active level itself.
_ACTIVITY_MARGIN_DB = 15.9
_GAUSSIAN_MEDIAN_MAGNITUDE = 0.6744897501960817


def mean_power(samples: Floats) -> float:
    """The mean square."""
    return float(np.mean(np.square(samples, dtype=np.float64)))


def active_power(samples: Floats, rate: int) -> float:
    """The mean square of the 20 ms blocks that hold speech, so that pauses do not lower it."""
    size = min(len(samples), round(_BLOCK_SECONDS * rate))
    blocks = samples[: len(samples) // size * size].reshape(-1, size)
    loudest_first = np.sort(np.mean(np.square(blocks, dtype=np.float64), axis=1))[::-1]
    levels = np.cumsum(loudest_first) / np.arange(1, len(blocks) + 1)
    active = loudest_first >= levels * 10 ** (-_ACTIVITY_MARGIN_DB / 10)
    return float(levels[np.flatnonzero(active)[-1]])


def median_power(samples: Floats) -> float:
    """The power of the Gaussian noise that has the same median magnitude.

    Below alpha 2 a stable law has no variance, and a sample's mean square is mostly its few
    largest values. This measure converges for every alpha, and to the variance at alpha 2.
    """
    return float(np.median(np.abs(samples)) / _GAUSSIAN_MEDIAN_MAGNITUDE) ** 2


def mix_at_snr(
    speech: Floats,
    noise: Floats,
    rate: int,
    snr_db: float,
    speech_level: str = "whole",
    noise_level: str = "power",
) -> Floats:
    """speech [n] plus noise [n], scaled so that their measured levels are snr_db apart.

    speech_level is "whole" or "active"; noise_level is "power" or "median".
    The sum may pass full scale: see channels.limit.
    """
    speech_power = active_power(speech, rate) if speech_level == "active" else mean_power(speech)
    noise_power = median_power(noise) if noise_level == "median" else mean_power(noise)
    if speech_power == 0:
        raise UnusableAudio("the audio is digital silence, so no noise level gives it an SNR")
    if noise_power == 0:
        raise UserError(f"the noise is digital silence by --noise-level={noise_level}; use another recording")
    return speech + noise * float(np.sqrt(speech_power / noise_power) * 10 ** (-snr_db / 20))
