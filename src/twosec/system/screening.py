"""Screening: whether a recording holds enough speech to tell a speaker, and which stretches of it do.

The `twosec` command and steps/screen.py both decide by these limits. What fails raises UnusableAudio.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, evenly_ordered
from twosec.errors import UnusableAudio
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.vad.screening import Kind, kind_of_sound
from twosec.io.audio import AudioFile
from twosec.io.data.utterance import Spans

MIN_SAMPLE_RATE = TELEPHONE_RATE
MIN_SPEECH_SECONDS = 0.6
STRETCH_SECONDS = 4.0
# A cut beside the edge of a span may leave less than a sample.
SLIVER_SECONDS = 1 / MIN_SAMPLE_RATE
# Now and then a stretch of music passes for speech, so a few among many count for nothing.
MAX_MUSIC_PER_SPEECH = 1.5
# Below two steps of 16-bit audio lies only dither. This chooses the words of a refusal, never the verdict.
DITHER_LEVEL = 2 / 32768

_REASONS = {
    "silence": "it is silent",
    "noise": "it is noise, with no voice that stands out of it",
    "music": "it is mostly music, song or tones; if there is speech in it, choose that span",
}


class NoSpeech(UnusableAudio):
    """The audio can be read, but holds too little speech."""


class Stretch(NamedTuple):
    """A few seconds of a recording."""

    spans: Spans
    samples: Floats


def check_sample_rate(rate: int) -> None:
    if rate < MIN_SAMPLE_RATE:
        raise UnusableAudio(f"it is sampled at {rate} Hz, and {MIN_SAMPLE_RATE} Hz is the least")


def check_speech_seconds(seconds: float) -> None:
    if seconds < MIN_SPEECH_SECONDS:
        raise NoSpeech(
            f"it has too little speech: {seconds:.2f} s, where {MIN_SPEECH_SECONDS} s is the least"
        )


def speech_stretches(
    file: AudioFile, channel: int | None, spans: Spans, enough_seconds: float = math.inf
) -> Iterator[Stretch]:
    """The stretches of `spans` that are speech, until there is enough. `channel` counts from 0.

    They come in the order of `split_into_stretches`, one at a time, so memory doesn't grow with the file.
    The verdict on the whole comes after the last: use none of them before that.
    """
    check_speech_seconds(sum(end - start for start, end in spans))
    kinds: Counter[Kind] = Counter()
    for stretch in split_into_stretches(spans):
        samples = np.concatenate([file.read(start, end, channel).samples for start, end in stretch])
        kind = kind_of_sound(samples, file.rate)
        kinds["silence" if kind == "noise" and samples.std() < DITHER_LEVEL else kind] += 1
        if kind == "speech":
            yield Stretch(stretch, samples)
        if kinds["speech"] * STRETCH_SECONDS >= enough_seconds:
            break
    if kinds["music"] > MAX_MUSIC_PER_SPEECH * kinds["speech"]:
        raise NoSpeech(_REASONS["music" if kinds["speech"] or kinds["music"] >= kinds["noise"] else "noise"])
    if not kinds["speech"]:
        raise NoSpeech(_REASONS["noise" if kinds["noise"] else "silence"])


def split_into_stretches(spans: Spans) -> list[Spans]:
    """Equal shares of the time in `spans`, which are sorted and don't overlap.

    They are in an order in which the first few, however many, lie evenly over the whole.
    """
    starts, ends = np.transpose(spans)
    # The shares are cut on a time axis without the gaps.
    gaps_before = np.cumsum(starts - np.r_[starts[0], ends[:-1]])
    starts, ends = starts - gaps_before, ends - gaps_before
    count = max(round((ends[-1] - starts[0]) / STRETCH_SECONDS), 1)
    stretches = []
    for first, last in itertools.pairwise(np.linspace(starts[0], ends[-1], count + 1)):
        inside = slice(np.searchsorted(ends, first, "right"), np.searchsorted(starts, last))
        times = np.column_stack([starts[inside], ends[inside]]).clip(first, last) + gaps_before[inside, None]
        stretches.append(tuple((start, end) for start, end in times.tolist() if end - start > SLIVER_SECONDS))
    return evenly_ordered(stretches)
