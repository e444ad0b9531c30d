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
from twosec.features.vad.cues import STEPS_PER_SECOND
from twosec.features.vad.screening import kept_spans, screen_sound
from twosec.io.audio import AudioFile
from twosec.io.data.utterance import Spans

MIN_SAMPLE_RATE = TELEPHONE_RATE
MIN_SPEECH_SECONDS = 0.6
STRETCH_SECONDS, LONG_STRETCH_SECONDS = 4.0, 30.0
CONTEXT_SECONDS = 0.8
"""Heard on either side of a stretch, so that a word at its edge is judged like any other."""
# A cut beside the edge of a span may leave less than a sample.
SLIVER_SECONDS = 1 / MIN_SAMPLE_RATE
# Below two steps of 16-bit audio lies only dither. This chooses the words of a refusal, never the verdict.
DITHER_LEVEL = 2 / 32768

_REASONS = {
    "silence": "it is silent",
    "noise": "it is noise, with no voice that stands out of it",
    "music": "it is music, song or tones, with no speech that stands out of it",
}


class NoSpeech(UnusableAudio):
    """The audio can be read, but holds too little speech."""


class Stretch(NamedTuple):
    """The speech in a part of a recording."""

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
    """The speech in `spans`, a stretch at a time, until there is enough. `channel` counts from 0.

    They come in the order of `split_into_stretches`, and memory doesn't grow with the file.
    The verdict on the whole comes after the last: use none of them before that.
    """
    seconds = sum(end - start for start, end in spans)
    check_speech_seconds(seconds)
    speech_seconds = 0.0
    other_steps: Counter[str] = Counter()
    # Short stretches sample a long recording evenly, and long ones waste less on their context.
    for stretch in split_into_stretches(
        spans, STRETCH_SECONDS if seconds > enough_seconds else LONG_STRETCH_SECONDS
    ):
        around = spans_within(spans, stretch[0][0] - CONTEXT_SECONDS, stretch[-1][1] + CONTEXT_SECONDS)
        pieces = [file.read(start, end, channel).samples for start, end in around]
        samples = np.concatenate(pieces)
        screening = screen_sound(samples, file.rate)
        if samples.std() >= DITHER_LEVEL:
            other_steps.update(music=screening.music.sum(), noise=screening.noise.sum() + 1)
        parts = list(_kept_parts(kept_spans(screening.kept), around, pieces, file.rate, stretch))
        if parts:
            times, kept = zip(*parts, strict=True)
            yield Stretch(times, np.concatenate(kept))
            speech_seconds += sum(map(len, kept)) / file.rate
        if speech_seconds >= enough_seconds:
            break
    # A scrap of speech amid other sounds is most likely one of them.
    if not speech_seconds or speech_seconds < MIN_SPEECH_SECONDS < other_steps.total() / STEPS_PER_SECOND:
        raise NoSpeech(_REASONS[other_steps.most_common(1)[0][0] if other_steps else "silence"])


def _kept_parts(
    kept: Floats, spans: Spans, pieces: list[Floats], rate: int, stretch: Spans
) -> Iterator[tuple[tuple[float, float], Floats]]:
    """Each part's times in the file, and its samples. `kept` is in seconds of the joined pieces."""
    for (start, end), piece in zip(spans, pieces, strict=True):
        for times in spans_within(kept + start, max(start, stretch[0][0]), min(end, stretch[-1][1])):
            first, last = (round(time * rate) - round(start * rate) for time in times)
            yield times, piece[first:last]
        kept = kept - len(piece) / rate


def spans_within(spans: Spans | Floats, first: float, last: float) -> Spans:
    inside = np.reshape(spans, (-1, 2)).clip(first, last)
    return tuple((start, end) for start, end in inside[np.diff(inside).ravel() > SLIVER_SECONDS].tolist())


def split_into_stretches(spans: Spans, seconds: float = STRETCH_SECONDS) -> list[Spans]:
    """Equal shares of the time in `spans`, which are sorted and don't overlap.

    They are in an order in which the first few, however many, lie evenly over the whole.
    """
    starts, ends = np.transpose(spans)
    # The shares are cut on a time axis without the gaps.
    gaps_before = np.cumsum(starts - np.r_[starts[0], ends[:-1]])
    starts, ends = starts - gaps_before, ends - gaps_before
    count = max(round((ends[-1] - starts[0]) / seconds), 1)
    stretches = []
    for first, last in itertools.pairwise(np.linspace(starts[0], ends[-1], count + 1)):
        inside = slice(np.searchsorted(ends, first, "right"), np.searchsorted(starts, last))
        times = np.column_stack([starts[inside], ends[inside]]).clip(first, last) + gaps_before[inside, None]
        stretches.append(tuple((start, end) for start, end in times.tolist() if end - start > SLIVER_SECONDS))
    return evenly_ordered(stretches)
