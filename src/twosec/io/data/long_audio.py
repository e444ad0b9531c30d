"""Utterances of any length in bounded memory: piece by piece, or as an excerpt."""

import itertools
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UnusableAudio
from twosec.io.audio import Audio, AudioFile
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import open_utterances, read_signal, side_of, skipping
from twosec.progress import progress

PIECE_SECONDS = 300
EXCERPT_STRETCH_SECONDS = 10


def seconds_of(utterance: Utterance, recording: AudioFile) -> float:
    return min(utterance.end or math.inf, recording.seconds) - utterance.start


def rough_seconds(utterance: Utterance) -> float:
    """Without opening it: a file is taken to be 16 bits at 16 kHz, and any other source a sentence."""
    if utterance.end is not None:
        return utterance.end - utterance.start
    try:
        return os.stat(utterance.source).st_size / 32000  # noqa: PTH116
    except (OSError, ValueError):
        return 5.0


def stretches(recording: AudioFile, start: float = 0.0, end: float = math.inf) -> Iterator[Floats]:
    """[samples, channels] between two times, a minute at a time."""
    first, last = round(start * recording.rate), round(min(end, recording.seconds) * recording.rate)
    for rows in blocks(max(last - first, 0), 60 * recording.rate):
        yield recording.read_channels(
            (first + rows.start) / recording.rate, (first + rows.stop) / recording.rate
        )


def pieces(utterance: Utterance, recording: AudioFile, longest: float = PIECE_SECONDS) -> list[Utterance]:
    """Even parts under the same id, each with its share of the spans. A short utterance stays as it is."""
    if (seconds := seconds_of(utterance, recording)) <= longest:
        return [utterance]
    # Whole seconds fall on a sample at every rate.
    edges = [*np.linspace(0, seconds, math.ceil(seconds / longest), endpoint=False).round().tolist(), seconds]
    spans, parts = np.reshape(utterance.spans or (), (-1, 2)), []
    for first, end in itertools.pairwise(edges):
        within = spans[(spans[:, 1] > first) & (spans[:, 0] < end)].clip(first, end) - first
        piece_spans = utterance.spans and tuple((start, stop) for start, stop in within.tolist())
        parts.append(
            replace(utterance, start=utterance.start + first, end=utterance.start + end, spans=piece_spans)
        )
    return parts


def load_pieces(
    utterances: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[Utterance, Audio]]:
    """All the audio. The pieces of a long utterance are utterances of their own, named `id@second`."""
    for utterance, recording in open_utterances(utterances, skipped):
        parts = pieces(utterance, recording)
        for piece in parts:
            if len(parts) > 1:
                if piece.spans == ():
                    continue
                piece = replace(piece, id=f"{piece.id}@{piece.start - utterance.start:05.0f}")
            with skipping(piece, skipped):
                yield piece, read_signal(piece, recording)


def load_excerpts(
    utterances: Iterable[Utterance], skipped: dict[str, str]
) -> Iterator[tuple[Utterance, Audio]]:
    """Of a long utterance, one piece's worth: stretches spread evenly over it, joined, with their spans."""
    for utterance, recording in open_utterances(utterances, skipped):
        with skipping(utterance, skipped):
            yield read_excerpt(utterance, recording)


def unusable_utterances(utterances: Iterable[Utterance]) -> dict[str, str]:
    """Read all the audio. Returns the reasons by id."""
    skipped: dict[str, str] = {}
    for _ in load_pieces(progress(utterances, "audio"), skipped):
        pass
    return skipped


def read_excerpt(utterance: Utterance, recording: AudioFile) -> tuple[Utterance, Audio]:
    if seconds_of(utterance, recording) <= PIECE_SECONDS:
        return utterance, read_signal(utterance, recording)
    parts = [part for part in pieces(utterance, recording, EXCERPT_STRETCH_SECONDS) if part.spans != ()]
    if not parts:
        raise UnusableAudio("its spans lie outside its audio")
    places = np.linspace(0, len(parts) - 1, PIECE_SECONDS // EXCERPT_STRETCH_SECONDS)
    chosen = [parts[place] for place in np.unique(places.round().astype(int))]
    samples = [recording.read(part.start, part.end, side_of(part, recording)).samples for part in chosen]
    offsets = itertools.accumulate((len(part) / recording.rate for part in samples), initial=0.0)
    spans = (
        (at + start, at + end)
        for part, at in zip(chosen, offsets, strict=False)
        for start, end in part.spans or ()
    )
    return replace(utterance, spans=utterance.spans and tuple(spans)), Audio(
        np.concatenate(samples), recording.rate
    )
