"""The pitch of speech in noise, from combs laid over the low harmonics.

`twosec.features.pitch` decides voicing by periodicity, and at 4 dB SNR calls most vowels unvoiced. Here every
frame gets a pitch and a strength, and the caller keeps the strongest.
"""

from functools import cache

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.features.framing import frame_starts
from twosec.features.spectral.denoising import smooth_in_time
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra

PITCHES_HZ = np.geomspace(65, 400, 96)
TOP_HZ = 1800.0

_FADE_HZ = 900.0
_COMPRESSION = 0.35
_BLOCK_FRAMES = 4096


def comb_pitch(samples: Floats, rate: int, settings: SpectrumSettings) -> tuple[Floats, Floats]:
    """The log of the pitch in Hz and its strength, each [frames]. Frames should span 40 ms or more."""
    combs, starts = _combs(settings.fft_length_at(rate), rate), frame_starts(len(samples), rate, settings)
    power = np.empty((len(starts), len(combs)), np.float32)
    for block in power_spectra(samples, starts, rate, settings):
        power[block.rows] = block.power[:, : len(combs)]
    power /= max(float(power.mean()), 1e-30)
    noise = np.sort(power, axis=0)[: max(len(power) // 2, 1)].mean(axis=0)
    peaks = smooth_in_time(np.maximum(power - noise, 0) ** _COMPRESSION)
    log_pitch, strength = np.empty((2, len(power)), np.float32)
    for rows in blocks(len(power), _BLOCK_FRAMES):
        fits = peaks[rows] @ combs
        log_pitch[rows], strength[rows] = np.log(PITCHES_HZ[fits.argmax(axis=1)]), fits.max(axis=1)
    return log_pitch, strength


@cache
def _combs(fft_length: int, rate: int) -> Floats:
    """[bins, pitches]: teeth on the harmonics and troughs between, so that a flat spectrum scores 0."""
    hertz = np.arange(0, TOP_HZ, rate / fft_length)[:, None]
    # Low harmonics weigh more, or half the true pitch would fit as well.
    weights = np.minimum((TOP_HZ - hertz) / _FADE_HZ, 1) / np.sqrt(np.maximum(hertz, 150))
    weights = weights * (hertz > 0.3 * PITCHES_HZ)
    teeth = np.cos(2 * np.pi * hertz / PITCHES_HZ)
    combs = weights * (teeth - np.average(teeth, axis=0, weights=weights))
    return np.asarray(combs / np.linalg.norm(combs, axis=0), np.float32)
