"""How high a recording's speech reaches, whatever was done to it later.

Much can fill the band above a telephone call, and none of it is speech: distortion rises and falls with the
voice and lies below it, crude upsampling mirrors it, and noise and jingles take no notice of it. So the
band counts only if it holds fricatives, or if the vowels of undistorted speech carry on into it.
"""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twosec.arrays import Bools, Floats, Ints
from twosec.features.framing import frame_starts
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra
from twosec.features.vad.levels import cosine, decibels, quantile, sliding
from twosec.features.vad.spans import drop_short, find_runs

BAND_HZ = 250
TELEPHONE_NYQUIST = 4000
WIDEBAND_HZ, WIDEBAND_RATE = 5500, 16000
FRAMES = SpectrumSettings(
    sample_frequency=0,
    frame_length=32,
    frame_shift=16,
    window_type="blackman",
    preemphasis_coefficient=0,
    round_to_power_of_two=False,
)
LEAST_FRAMES = 10

_BINS_PER_BAND = 8
_TELEPHONE = slice(0, TELEPHONE_NYQUIST // BAND_HZ)
_FORMANTS = slice(1000 // BAND_HZ, 3250 // BAND_HZ)
_TOP_OF_CALL = slice(2500 // BAND_HZ, 3500 // BAND_HZ)
_UPPER_HZ = (4500, 7500)
_UPPER_BAND_HZ = 500

# A band is in use if its peaks stand above its own floor, and are not far below the formants'.
_IN_USE_ABOVE_FLOOR_DB = 8.0
_IN_USE_BELOW_FORMANTS_DB = 45.0

_LASTING_FRAMES = 4  # a click touches three
_ABOVE_FLOOR_DB = 4.5
# In one upper band, the worst clipping lies further below its frame's voice, and babble below the vowels.
_FRICATIVE_BELOW_VOICE_DB = 16.5
_FRICATIVE_BELOW_VOWELS_DB = 30.0
# Where the upper band follows the voice, babble is not what fills it.
_FAINT_FRICATIVE_DB = 48.0

_EDGE_OF_CALL = slice(2750 // BAND_HZ, 4750 // BAND_HZ)
_CLIFF_DB = 24.0  # in 500 Hz
_VOWEL_DROP_DB = 32.0
_LEAST_CORRELATION = 0.3
_OVERLOAD_SWING_DB = 5.0
_FORMANT_RIPPLE_DB = 2.5
# Clipping flattens the peaks, and a filter after it brings some of them back.
_LEAST_CREST_DB, _UNCLIPPED_CREST_DB = 11.5, 15.0

_PHRASE_FRAMES = 63
_EMPTY_DB = 25.0
_EMPTY_SHARE = 0.35

_MIRROR_BINS = 64
_MIRROR_FRAMES = 40
_MIRROR_CORRELATION = 0.3


def speech_bandwidth(samples: Floats, rate: int) -> float:
    """The highest frequency at which speech stands above the noise, Hz, whatever the sample rate and gain."""
    if 1000 * len(samples) < LEAST_FRAMES * FRAMES.frame_length * rate or samples.min() == samples.max():
        return 0.0
    samples = samples / np.abs(samples).max()
    starts = frame_starts(len(samples), rate, FRAMES)
    blocks = [
        (_band_powers(block.power), _upper_hiss_db(block.power))
        for block in power_spectra(samples, starts, rate, FRAMES)
    ]
    bands, hiss = map(np.vstack, zip(*blocks, strict=True))
    live = is_live(bands.sum(axis=1))
    if live.sum() < LEAST_FRAMES:
        return 0.0
    bands, hiss, starts = bands[live], hiss[live], starts[live]
    levels = _Levels(bands, hiss)
    if hiss.size and not levels.is_empty_under_the_voice():
        fricatives_hz = levels.highest_fricative_hz()
        is_used = fricatives_hz or levels.vowels_carry_on(_crest_db(samples))
        if is_used and not _is_mirrored(samples, rate, np.sort(starts[levels.bright[-_MIRROR_FRAMES:]])):
            return min(max(_highest_in_use_hz(bands), fricatives_hz), rate / 2)
    return _highest_in_use_hz(bands[:, _TELEPHONE])


class _Levels:
    """The telephone band and the hiss above it, frame by frame in dB."""

    def __init__(self, bands: Floats, hiss: Floats) -> None:
        self.bands, self.hiss = bands, hiss
        self.voice = decibels(bands[:, _TELEPHONE].sum(axis=1))
        self.top_of_call = decibels(bands[:, _TOP_OF_CALL].mean(axis=1))
        self.bright = np.argsort(self.top_of_call)[-len(bands) // 5 :]
        # Coarse rounding is silent in the pauses, so the floor under the voice counts too.
        under_voice = hiss[self.voice >= quantile(self.voice, 0.5)]
        self.floor = np.maximum(quantile(hiss, 0.2), quantile(under_voice, 0.1))

    @cached_property
    def rise(self) -> float:
        """Of the first upper band over its floor, while the top of the telephone band is loud."""
        return float(quantile(self.hiss[self.bright, 0], 0.5) - self.floor[0])

    @cached_property
    def follows_the_voice(self) -> bool:
        """Whether the first upper band moves as the top of a call does, with no filter's edge between."""
        edge = quantile(decibels(self.bands[self.bright, _EDGE_OF_CALL]), 0.5)
        return bool(
            self.rise > _ABOVE_FLOOR_DB
            and (edge[:-2] - edge[2:]).max() < _CLIFF_DB
            and cosine(np.diff(self.top_of_call), np.diff(self.hiss[:, 0])) > _LEAST_CORRELATION
        )

    def highest_fricative_hz(self) -> float:
        """0 if there is none."""
        below_vowels = _FAINT_FRICATIVE_DB if self.follows_the_voice else _FRICATIVE_BELOW_VOWELS_DB
        least = np.maximum(self.voice - _FRICATIVE_BELOW_VOICE_DB, _lasting(self.voice).max() - below_vowels)
        stands_out = (self.hiss > self.floor + _ABOVE_FLOOR_DB) & (self.hiss > least[:, None])
        bands = np.flatnonzero(_lasting(stands_out).any(axis=0))
        return float(_UPPER_HZ[0] + _UPPER_BAND_HZ * (bands[-1] + 1)) if len(bands) else 0.0

    def vowels_carry_on(self, crest_db: float) -> bool:
        """Distortion follows the voice too, but swings further, and falls away smoothly with no formants."""
        below, above = self.top_of_call[self.bright], self.hiss[self.bright]
        rise_below = quantile(below, 0.5) - quantile(self.top_of_call, 0.2)
        ripple = np.abs(np.diff(above[:, :-1].mean(axis=0), 2)).max(initial=0)
        return self.follows_the_voice and bool(
            quantile(below - above[:, 0], 0.5) < _VOWEL_DROP_DB
            and self.rise < rise_below + _OVERLOAD_SWING_DB
            and crest_db > (_LEAST_CREST_DB if ripple > _FORMANT_RIPPLE_DB else _UNCLIPPED_CREST_DB)
        )

    def is_empty_under_the_voice(self) -> bool:
        """Whether whole phrases leave the upper band empty, so that another sound fills it elsewhere."""
        above, below = (
            sliding(_lasting(level), _PHRASE_FRAMES).max(axis=-1)
            for level in (self.hiss.max(axis=1), self.top_of_call)
        )
        empty = (above < below - _EMPTY_DB) & (above < above.max() - _EMPTY_DB)
        return bool(empty[below > below.max() - _EMPTY_DB].mean() > _EMPTY_SHARE)


def _lasting(values: NDArray[Any]) -> NDArray[Any]:
    """What is reached in each of several frames in a row."""
    for _ in range(_LASTING_FRAMES - 1):
        values = np.minimum(values[:-1], values[1:])
    return values


def _crest_db(samples: Floats) -> float:
    """The peaks over the mean power, clicks aside."""
    power = np.square(samples[::2] - samples.mean())
    place = len(power) - 1 - len(power) // 1000
    return float(decibels(np.partition(power, place)[place]) - decibels(power.mean()))


def _band_powers(power: Floats) -> Floats:
    """[frames, bands] of BAND_HZ each, from the spectra of FRAMES."""
    count = power.shape[1] // _BINS_PER_BAND
    bins = power[:, : count * _BINS_PER_BAND].reshape(len(power), count, -1)
    return np.asarray(np.einsum("tbk->tb", bins))


def is_live(power: Floats) -> Bools:
    """Digital silence says nothing of the noise."""
    return np.asarray(power > 1e-10 * power.max())


def _upper_hiss_db(power: Floats) -> Floats:
    """[frames, upper bands], on the scale of `_band_powers`. A mean of logarithms ignores tones."""
    first, end, width = (hertz * _BINS_PER_BAND // BAND_HZ for hertz in (*_UPPER_HZ, _UPPER_BAND_HZ))
    count = max((min(end, power.shape[1]) - first) // width, 0)
    levels = decibels(power[:, first : first + count * width]).reshape(len(power), count, width)
    # The mean logarithm of noise lies 2.5 dB below its power.
    return np.asarray(np.einsum("tbk->tb", levels) / width + 2.5 + 10 * math.log10(_BINS_PER_BAND))


def _highest_in_use_hz(bands: Floats) -> float:
    peaks, floors = decibels(quantile(bands, 0.96)), decibels(quantile(bands, 0.2))
    formants = quantile(peaks[_FORMANTS], 0.5)
    in_use = (peaks > floors + _IN_USE_ABOVE_FLOOR_DB) & (peaks > formants - _IN_USE_BELOW_FORMANTS_DB)
    runs = find_runs(drop_short(in_use, 2))
    return float(BAND_HZ * runs[-1, 1]) if len(runs) else 0.0


def _is_mirrored(samples: Floats, rate: int, starts: Ints) -> bool:
    """Crude upsampling of a call fills the band above 4 kHz with a mirror image of the band below."""
    # These frames put a bin on 4 kHz itself, at every usual rate.
    frames = replace(FRAMES, frame_length=40)
    middle = round(TELEPHONE_NYQUIST * frames.length_at(rate) / rate)
    logs = np.vstack([decibels(block.power) for block in power_spectra(samples, starts, rate, frames)])
    reach = min(_MIRROR_BINS, logs.shape[1] - middle - 1)
    below = np.diff(logs[:, middle - reach : middle][:, ::-1])
    above = np.diff(logs[:, middle + 1 : middle + 1 + reach])
    return cosine(below, above) > _MIRROR_CORRELATION
