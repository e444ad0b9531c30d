"""Find speech, its voiced and unvoiced parts, its vowels and their steady middles, with no labels.

The rules are phonetic ones on relative levels. Nothing is trained, and gain changes nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twosec.arrays import Bools, Floats
from twosec.features.pitch import PitchSettings, PitchTrack, track_pitch
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.vad.spans import (
    FRAMES_PER_SECOND,
    drop_short,
    fill_gaps,
    find_runs,
    mark_runs,
    runs_touching,
    widen,
)
from twosec.settings import option

PARTS = ("speech", "voiced", "unvoiced", "vowels", "steady")

_RATE, _BANDS = 16000, 24
_LOG_BANDS = CepstraSettings(
    sample_frequency=_RATE,
    frame_length=20,
    snip_edges=False,
    preemphasis_coefficient=0,
    num_mel_bins=_BANDS,
    low_freq=60,
    num_ceps=0,
    use_energy=False,
)
_BAND_HZ = 700 * (np.geomspace(1 + 60 / 700, 1 + _RATE / 1400, _BANDS + 2)[1:-1] - 1)
_DB_PER_NEPER = 10 / np.log(10)

_NOISE_PERCENTILE = 10
_NEVER_NOISE_DB = 10.0  # below the peak; a sustained vowel has no pause to show the noise in
_LOUD_PERCENTILE = 95  # clicks and bangs lie above it
_PAUSE_FRAMES = 10
_SYLLABLE_FRAMES = 10  # either way
_FORMANTS_HZ = (450, 3400)  # above the nasal murmur and the voice bar, below most frication


@dataclass(frozen=True)
class SegmentSettings(PitchSettings):
    part: str = option("speech", "what to keep; loud is speech by energy alone", choices=(*PARTS, "loud"))
    min_duration: float = option(30.0, "shorter spans are left out, ms", minimum=0)
    padding: float = option(
        0.0, "each span is then widened by this at both ends, ms", minimum=0, maximum=10000
    )
    speech_range_db: float = option(40.0, "speech lies within this of the loudest sound", minimum=0)
    speech_snr_db: float = option(5.0, "and this far above the noise, averaged over bands", minimum=0)
    vowel_range_db: float = option(25.0, "a vowel's formants lie within this of the loudest", minimum=0)
    vowel_dip_db: float = option(9.0, "and within this of their own syllable's peak", minimum=0)
    steady_fraction: float = option(0.6, "share of a vowel that is its steady part", minimum=0.05, maximum=1)


def find_spans(samples: Floats, rate: int, settings: SegmentSettings) -> Floats:
    """[n, 2] seconds, in order and apart; n is 0 if the recording has no such part."""
    if not samples.any() or len(samples) * FRAMES_PER_SECOND < rate:
        return np.empty((0, 2))
    if settings.part == "loud":
        chosen = _loud_frames(samples, rate, settings.speech_range_db)
    else:
        chosen = getattr(_Segmenter(samples, rate, settings), settings.part)
    chosen = drop_short(chosen, round(settings.min_duration * FRAMES_PER_SECOND / 1000))
    runs = find_runs(widen(chosen, round(settings.padding * FRAMES_PER_SECOND / 1000)))
    return np.minimum(runs / FRAMES_PER_SECOND, len(samples) / rate)


def peak_and_noise_distances(log_bands: Floats) -> tuple[Floats, Floats]:
    """How far each frame lies below the loudest sound, and above the noise as a mean over its bands, dB."""
    level = 10 * np.log10(np.exp(log_bands).sum(axis=1))
    below_peak = _sustained_peak(level) - level
    # Digital silence says nothing of the noise.
    noise = _percentile(log_bands[below_peak < 90], _NOISE_PERCENTILE)
    return below_peak, _DB_PER_NEPER * np.maximum(log_bands - noise, 0).mean(axis=1)


def _loud_frames(samples: Floats, rate: int, range_db: float) -> Bools:
    """It needs no spectra, so it costs little more than reading the audio."""
    starts = np.arange(0, len(samples), rate / FRAMES_PER_SECOND).astype(np.intp)
    centred = samples - samples.mean()
    energy = np.add.reduceat(np.square(centred, out=centred), starts)
    return np.asarray(energy > _percentile(energy, _LOUD_PERCENTILE) * 10 ** (-range_db / 10))


class _Segmenter:
    """Each of PARTS as a decision a frame. Only what the asked part needs is computed."""

    def __init__(self, samples: Floats, rate: int, settings: SegmentSettings) -> None:
        self.samples, self.rate, self.settings = samples / np.abs(samples).max(), rate, settings
        self.log_bands = compute_cepstra(self.samples, rate, _LOG_BANDS)[:, rate / 2 > _BAND_HZ]
        self.power = np.exp(self.log_bands)

    def level_db(self, low_hz: float = 0, high_hz: float = _RATE) -> Floats:
        hertz = _BAND_HZ[: self.power.shape[1]]
        return np.asarray(10 * np.log10(self.power @ ((hertz >= low_hz) & (hertz <= high_hz)).astype("f")))

    @cached_property
    def pitch(self) -> PitchTrack:
        centres = (np.arange(len(self.power)) + 0.5) / FRAMES_PER_SECOND
        return track_pitch(self.samples, self.rate, self.settings).at(centres)

    @cached_property
    def sound(self) -> Bools:
        below_peak, snr = peak_and_noise_distances(self.log_bands)
        clear = (snr > self.settings.speech_snr_db) | (below_peak < _NEVER_NOISE_DB)
        return drop_short(clear & (below_peak < self.settings.speech_range_db), 3)

    @cached_property
    def speech(self) -> Bools:
        """Sound, with the closures of its stops and its faint edges."""
        return widen(fill_gaps(self.sound, _PAUSE_FRAMES), 1)

    @cached_property
    def voiced(self) -> Bools:
        """Periodic sound, with the creak and ragged pulses at its ends, which have a vowel's spectrum."""
        sonorant = self.level_db(high_hz=1000) > self.level_db(low_hz=2500) + 6
        level = self.level_db(high_hz=1000)
        loud = level > _sustained_peak(level) - self.settings.vowel_range_db
        periodic = drop_short(self.pitch.voiced & self.sound, 2)
        return fill_gaps(runs_touching(periodic | (sonorant & loud & widen(periodic, 4)), periodic), 2)

    @cached_property
    def unvoiced(self) -> Bools:
        return self.speech & ~self.voiced

    @cached_property
    def vowels(self) -> Bools:
        """Voiced sound with the mouth open: its formants are near the peak of their syllable."""
        if not self.voiced.any():
            return self.voiced
        formants = np.where(self.voiced, self.level_db(*_FORMANTS_HZ), -np.inf)
        syllable_peak = _around(formants, _SYLLABLE_FRAMES).max(axis=1)
        strong = formants > formants.max() - self.settings.vowel_range_db
        return fill_gaps(strong & (formants > syllable_peak - self.settings.vowel_dip_db), 1)

    @cached_property
    def steady(self) -> Bools:
        """In each vowel, the stretch of `steady_fraction` of its length whose spectrum moves least."""
        smooth = _around(self.log_bands, 1).mean(axis=2)
        ends = _around(smooth, 1)
        change = np.abs(ends[:, :, -1] - ends[:, :, 0]).mean(axis=1)
        change_before = np.r_[0, np.cumsum(change, dtype=np.float64)]
        runs = find_runs(self.vowels & self.pitch.voiced)
        for run in runs:
            length = int(np.ceil(self.settings.steady_fraction * (run[1] - run[0])))
            starts = np.arange(run[0], run[1] - length + 1)
            best = starts[np.argmin(change_before[starts + length] - change_before[starts])]
            run[:] = best, best + length
        return mark_runs(runs, len(change))


def _around(values: Floats, reach: int) -> Floats:
    """A view with a new last axis: the frames within `reach` of each. The end frames repeat."""
    padded = values[np.clip(np.arange(-reach, len(values) + reach), 0, len(values) - 1)]
    return sliding_window_view(padded, 2 * reach + 1, axis=0)


def _percentile(values: Floats, percent: int) -> Floats:
    """Of each column, as np.percentile gives it, without the 15 ms of imports in its first call."""
    below, share = divmod((len(values) - 1) * percent / 100, 1)
    low, high = np.sort(values, axis=0)[[int(below), min(int(below) + 1, len(values) - 1)]]
    return np.asarray(low + share * (high - low))


def _sustained_peak(level: Floats) -> float:
    """The highest level that lasts 50 ms, so that a click does not set the scale."""
    return float(_around(level, 2).min(axis=1).max())
