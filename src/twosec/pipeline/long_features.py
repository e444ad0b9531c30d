"""The features of a long utterance, a few minutes at a time, on the very frames that the whole would have."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.features.framing import FrameSettings, frame_starts
from twosec.features.spectral.trajectories import TrajectorySettings
from twosec.io.audio import AudioFile
from twosec.io.data.long_audio import PIECE_SECONDS, seconds_of
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import side_of

Extractor = Callable[[Floats, int, Any, Floats | None], Floats]
"""(samples, rate, settings, spans) to [frames, dim]."""

# Frames this far beyond a piece are computed and dropped, so that deltas and RASTA run on across its ends.
CONTEXT_SECONDS = 8


def long_features(
    utterance: Utterance, recording: AudioFile, extract: Extractor, settings: FrameSettings
) -> Iterator[Floats]:
    """Consecutive blocks of rows. Normalising by the whole utterance's mean takes two passes."""
    if not (isinstance(settings, TrajectorySettings) and settings.norm_means):
        yield from _blocks(utterance, recording, extract, settings)
        return
    raw = settings.with_values({"norm-means": False, "norm-vars": False})
    count, moments = 0, np.zeros(1)
    for block in _blocks(utterance, recording, extract, raw):
        static = np.hsplit(block, settings.delta_order + 1)[0].astype(np.float64)
        count, moments = (
            count + len(static),
            moments + np.array([static.sum(axis=0), (static**2).sum(axis=0)]),
        )
    mean, square = moments / count
    deviation = np.sqrt(np.maximum(square - mean**2, 1e-10)) if settings.norm_vars else np.ones_like(mean)
    for block in _blocks(utterance, recording, extract, raw):
        block[:, : len(mean)] -= mean
        yield block / np.tile(deviation, settings.delta_order + 1)


def _blocks(
    utterance: Utterance, recording: AudioFile, extract: Extractor, settings: FrameSettings
) -> Iterator[Floats]:
    rate, seconds = settings.rate_for(recording.rate), seconds_of(utterance, recording)
    length = settings.length_at(rate)
    starts = frame_starts(
        round(seconds * rate), rate, settings, None if utterance.spans is None else np.array(utterance.spans)
    )
    piece, context = PIECE_SECONDS * rate, CONTEXT_SECONDS * rate
    for edge in range(starts[0], starts[-1] + 1, piece):
        before, first, end, after = np.searchsorted(
            starts, [edge - context, edge, edge + piece, edge + piece + context]
        )
        if first == end:
            continue
        # From a whole second on, resampling gives the same samples as it does for the whole recording.
        low, high = starts[before] // rate - 1, math.ceil((starts[after - 1] + length) / rate) + 1
        times = utterance.start + max(low, 0), utterance.start + min(high, seconds)
        samples = recording.read(*times, side_of(utterance, recording)).samples
        samples = np.pad(
            samples, (max(-low, 0) * recording.rate, recording.rate * (high > seconds)), "symmetric"
        )
        spans = _spans_of(starts[before:after] - low * rate, length, settings.shift_at(rate)) / rate
        yield extract(samples, recording.rate, settings, spans)[first - before : end - before]


def _spans_of(starts: Ints, length: int, shift: int) -> Ints:
    """The spans, in samples, whose frames are these."""
    runs = np.split(starts, np.flatnonzero(np.diff(starts) != shift) + 1)
    return np.array([(run[0], run[-1] + length) for run in runs])
