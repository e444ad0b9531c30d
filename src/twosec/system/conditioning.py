"""What is done to audio before any front end: one rate, one level, short pauses, and cuts and copies."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.features.augment.channels import TELEPHONE_RATE, below_4_khz
from twosec.features.augment.conditions import (
    Condition,
    draw_condition,
    draw_harsh_condition,
    enrolment_condition,
)
from twosec.features.augment.degradation import degrade
from twosec.features.framing import resample
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.features.spectral.profile import BANDS, spectral_profile
from twosec.features.vad.bandwidth import speech_bandwidth
from twosec.io.data.babble import BABBLE_SECONDS, babble_utterances
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import load_excerpts, load_pieces
from twosec.io.data.utterance import Utterance
from twosec.seeds import rng_for
from twosec.system.conf import SharedSettings
from twosec.system.front_ends.base import Speech

Sound = tuple[Floats, int] | Speech
"""Mono samples and their rate."""

LEVEL = 0.05
LEAST_SECONDS = 0.1
# Of the power. Resampling takes less than this from a call that was saved at a higher rate.
WIDER_SHARE = 0.002
NARROWBAND_HZ = 4500
# Shorter speech may just lack fricatives, so it keeps its upper band unless that is as good as empty.
JUDGED_SECONDS = 1.5
EMPTY_BAND_DB = 55


def load_speech(
    utterances: Iterable[Utterance], shared: SharedSettings, skipped: dict[str, str], everything: bool = False
) -> Iterator[tuple[Utterance, Speech]]:
    """Each usable utterance, cut to its spans if it has any, and conditioned.

    Of a long one there comes an excerpt or, for `everything`, one piece after another.
    """
    for utterance, (samples, rate) in (load_pieces if everything else load_excerpts)(utterances, skipped):
        if utterance.spans is not None:
            samples = within_spans(samples, rate, np.reshape(utterance.spans, (-1, 2)))
        try:
            speech = condition(Speech(samples, rate, utterance.id), shared)
        except UnusableAudio as error:
            skipped[utterance.id] = str(error)
        else:
            yield utterance, speech


def condition(sound: Sound, shared: SharedSettings) -> Speech:
    speech = Speech(*sound)
    if speech.rate < min(shared.sample_frequency, TELEPHONE_RATE if shared.narrowband else math.inf):
        raise UnusableAudio(
            f"it is sampled at {speech.rate} Hz, and the system needs {shared.sample_frequency} Hz; "
            f"train one with --sample-frequency={speech.rate}"
        )
    if speech.seconds < LEAST_SECONDS:
        raise UnusableAudio(f"{1000 * speech.seconds:.0f} ms is too short to tell a speaker")
    rate = shared.sample_frequency
    samples = resample(levelled(np.asarray(speech.samples, np.float32)), speech.rate, rate)
    was_wider = bool(samples.var() < (1 - WIDER_SHARE) * LEVEL**2)
    if speech.rate > TELEPHONE_RATE:
        samples = _within_speech_band(samples, shared)
    if shared.max_pause and len(spans := find_spans(samples, rate, SegmentSettings())):
        samples = within_spans(samples, rate, spans + np.array([-0.5, 0.5]) * shared.max_pause)
    return Speech(levelled(samples), rate, speech.id, was_wider)


def levelled(samples: Floats) -> Floats:
    """At a fixed power, so that no score depends on a recording's gain."""
    centred = samples - samples.mean()
    deviation = float(centred.std())
    if not np.isfinite(deviation):
        raise UnusableAudio("its audio holds NaN or infinite values")
    if not deviation:
        raise UnusableAudio("its audio is digital silence")
    centred *= LEVEL / deviation
    return np.asarray(centred)


def cut(speech: Speech, seconds: float) -> list[Speech]:
    """Even, levelled pieces of about this length, less those of digital silence. 0 leaves it whole."""
    if not seconds:
        return [speech]
    pieces = np.array_split(speech.samples, max(round(speech.seconds / seconds), 1))
    return [Speech(levelled(piece), speech.rate) for piece in pieces if piece.min() < piece.max()]


def degraded(speech: Speech, shared: SharedSettings, *names: object, voices: Sequence[Floats] = ()) -> Speech:
    """The copy that belongs to these names. With no voices to make it of, there is no babble."""
    settings, rng, rate = shared.augment, rng_for(shared.seed, *names), speech.rate
    if settings.any_condition:
        drawn = draw_condition(rate, len(speech.samples), shared.call_share, voices, rng)
        return _through(drawn, speech, shared, rng)
    if not voices and "babble" in settings.noise:
        settings = replace(settings, noise=tuple(kind for kind in settings.noise if kind != "babble"))
    return Speech(levelled(degrade(speech.samples, rate, settings, rng, voices)), rate)


def harshly_degraded(speech: Speech, shared: SharedSettings, *names: object) -> Speech:
    rng = rng_for(shared.seed, "harsh", *names)
    return _through(draw_harsh_condition(speech.rate, shared.call_share, rng), speech, shared, rng)


def enrolment_copies(speech: Speech, shared: SharedSettings) -> Iterator[Speech]:
    """Degraded cuts of an enrolment recording. The draws depend on nothing but the recording."""
    settings = shared.augment
    for place, piece in enumerate(cut(speech, settings.cut_seconds) if settings.enroll_copies else []):
        for copy in range(settings.enroll_copies):
            names = ("enroll", len(speech.samples), place, copy)
            if settings.any_condition:
                rng = rng_for(shared.seed, *names)
                drawn = enrolment_condition(place + copy, piece.rate, len(piece.samples), rng)
                yield Speech(levelled(drawn.apply(piece.samples, rng)), piece.rate)
            else:
                yield degraded(piece, shared, *names)


def babble_voices(data: DataDir, shared: SharedSettings) -> dict[str, Floats]:
    """The speech that babble is made of, by speaker."""
    return {
        utterance.speaker: speech.samples[: BABBLE_SECONDS * speech.rate].copy()
        for utterance, speech in load_speech(babble_utterances(data, shared.seed), shared, {})
    }


def within_spans(samples: Floats, rate: int, spans: Floats) -> Floats:
    """The samples inside any of [n, 2] seconds, which may overlap each other and the ends."""
    kept = np.zeros(len(samples), bool)
    for first, end in np.maximum(np.round(spans * rate), 0).astype(np.int64):
        kept[first:end] = True
    return samples[kept]


def _through(drawn: Condition, speech: Speech, shared: SharedSettings, rng: np.random.Generator) -> Speech:
    return Speech(levelled(_within_speech_band(drawn.apply(speech.samples, rng), shared)), speech.rate)


def _within_speech_band(samples: Floats, shared: SharedSettings) -> Floats:
    """Above a call's band lies only what was done to it later, and the faintest of that sways a network."""
    rate = shared.sample_frequency
    if not shared.narrowband or speech_bandwidth(samples, rate) >= NARROWBAND_HZ:
        return samples
    peaks = spectral_profile(samples, rate)[-BANDS.num_mel_bins :]
    is_empty = peaks[-2:].max() < peaks.max() - EMPTY_BAND_DB * math.log(10) / 10
    return below_4_khz(samples, rate) if is_empty or len(samples) > JUDGED_SECONDS * rate else samples
