"""Who speaks when on one channel of a recording, of any length.

    with open_audio("call.wav") as file:
        voices = Diariser(System.load(path)).diarise(Track(file))

A recording is taken a block at a time. A block's speech is cut into windows of a second or two, which are
clustered by a GMM of the recording itself, by pitch and by the system's network, if it has one. Each voice's
GMM then places the boundaries. A block's voices join those of the blocks before it, so that memory holds one
block, and a few statistics a voice.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from twosec.arrays import Floats, evenly_ordered
from twosec.features.vad.spans import FRAMES_PER_SECOND
from twosec.io.data.utterance import Spans
from twosec.system.diarisation.block import BlockVoices
from twosec.system.diarisation.clusters import Clusters
from twosec.system.diarisation.network_vectors import NetworkVectors
from twosec.system.diarisation.timbre import Frames, TimbreModel
from twosec.system.diarisation.track import Track
from twosec.system.recogniser import System

TRAINING_SECONDS, LEAST_TRAINING_SECONDS = 60, 0.3
LONGEST_PAUSE = 0.6
"""Seconds. A longer one ends a turn."""
PADDING = 0.1


class Diariser:
    def __init__(self, system: System | None = None, threads: int = 1) -> None:
        """Only the system's network is used, and runs on that many threads."""
        self._network, self._threads = system and NetworkVectors.of(system), threads

    def diarise(self, track: Track, speakers: int | None = None) -> list[Spans]:
        """Each voice's turns, in seconds of the file. The voices are in the order in which they first speak.

        Fewer than `speakers` are found only where the speech is too short to hold that many.
        """
        if (model := _timbre_model(track)) is None:
            return []
        least = speakers if speakers and len(track.blocks) == 1 else 1
        voices = self._voices(track, model, least, speakers)
        if speakers and least < speakers and len(voices) < speakers:
            voices = self._voices(track, model, speakers, speakers)
        return _turns(voices, track)

    def _voices(self, track: Track, model: TimbreModel, least: int, most: int | None) -> list[list[Floats]]:
        """For each voice, its spans in each block."""
        clusters: Clusters | None = None
        voices: list[list[Floats]] = []
        for start, found in self._block_voices(track, model, least, most):
            clusters = clusters + found.clusters if clusters else found.clusters
            voices += [[start + spans] for spans in found.spans]
            clusters, voices = _merged(clusters, voices, least, math.inf)
        return _merged(clusters, voices, least, most)[1] if clusters and most else voices

    def _block_voices(
        self, track: Track, model: TimbreModel, least: int, most: int | None
    ) -> Iterator[tuple[float, BlockVoices]]:
        # A block waits while the next is read and analysed, which the network's work then overlaps.
        waiting: list[tuple[float, Callable[[], BlockVoices]]] = []
        with ThreadPoolExecutor(self._threads) as threads:
            for start, end in track.blocks:
                if block := track.block(start, end):
                    vectors, is_needed = None, len(track.blocks) > 1 or least > 1 or block.can_be_split
                    if self._network and is_needed and most != 1:
                        vectors = self._network.start(block.speech, block.windows, threads)
                    yield from ((first, voices()) for first, voices in waiting)
                    waiting = [
                        (start, partial(block.voices, model, vectors, least, most or len(block.windows)))
                    ]
            yield from ((first, voices()) for first, voices in waiting)


def _timbre_model(track: Track) -> TimbreModel | None:
    """Of about a minute of speech from all over the track, or None if it has no speech."""
    sample: list[Frames] = []
    seconds = 0.0
    for start, end in evenly_ordered(track.blocks):
        if block := track.block(start, end):
            sample.append(block.frames.audible_only())
            if (seconds := seconds + len(sample[-1].features) / FRAMES_PER_SECOND) >= TRAINING_SECONDS:
                break
    return TimbreModel.train(sample) if seconds >= LEAST_TRAINING_SECONDS else None


def _merged(
    clusters: Clusters, voices: list[list[Floats]], least: int, most: float
) -> tuple[Clusters, list[list[Floats]]]:
    while len(clusters) > least:
        log_odds, labels = clusters.closest_pair()
        if log_odds > 0 and len(clusters) <= most:
            break
        clusters = clusters.grouped(labels)
        voices = [
            [spans for place in np.flatnonzero(labels == label) for spans in voices[place]]
            for label in range(len(clusters))
        ]
    return clusters, voices


def _turns(voices: Sequence[Sequence[Floats]], track: Track) -> list[Spans]:
    """A short pause belongs to the turn around it. A turn is padded, at most half way to its neighbour."""
    spoken = sorted(
        (start, end, voice) for voice, parts in enumerate(voices) for start, end in np.vstack(parts).tolist()
    )
    turns: list[tuple[float, float, int]] = []
    for start, end, voice in spoken:
        if turns and turns[-1][2] == voice and start - turns[-1][1] <= LONGEST_PAUSE:
            start = turns.pop()[0]
        turns.append((start, end, voice))
    middles = ((before[1] + after[0]) / 2 for before, after in itertools.pairwise(turns))
    limits = itertools.pairwise([track.start, *middles, track.end])
    by_voice: dict[int, list[tuple[float, float]]] = {}
    for (start, end, voice), (earliest, latest) in zip(turns, limits, strict=False):
        span = round(max(start - PADDING, earliest), 3), round(min(end + PADDING, latest), 3)
        by_voice.setdefault(voice, []).append(span)
    return [tuple(spans) for spans in by_voice.values()]
