"""Diarising one block of a recording, a minute or so, in memory."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.features.copies import is_repeat
from twosec.features.framing import resample
from twosec.features.vad.spans import FRAMES_PER_SECOND, find_runs
from twosec.models.gmm.ubm import split
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.diarisation.activity import cut_windows, find_activity
from twosec.system.diarisation.clustering import cluster_windows, first_clusters
from twosec.system.diarisation.clusters import Clusters, Cue
from twosec.system.diarisation.resegmentation import NOBODY, resegment
from twosec.system.diarisation.timbre import Frames, TimbreModel, compute_frames
from twosec.system.front_ends.base import Speech

FRAMES_PER_STEP = 5
# A window's timbre is its offset in each Gaussian, joined with their mean, which needs fewer frames.
WINDOW_RELEVANCE = 6.0
MEAN_WEIGHT = 0.7
# From a cosine to a step's log likelihood.
NETWORK_SCORE_SCALE = 15.0


class BlockVoices(NamedTuple):
    clusters: Clusters
    spans: list[Floats]
    """For each cluster, [n, 2] seconds from the block's start."""


class Block:
    def __init__(self, speech: Speech, rate: int, excluded: Floats) -> None:
        """It is analysed at `rate`. `excluded` is [n, 2] seconds in which nobody is looked for."""
        self.speech, self.rate = speech, rate
        self.samples = resample(speech.samples, speech.rate, rate)
        self.activity = find_activity(self.samples, rate, excluded)
        windows = cut_windows(self.activity)
        voiced_before = np.r_[0, np.cumsum(self.activity.pitch.voiced & self.activity.audible)]
        self.windows: Ints = windows[np.diff(voiced_before[windows]).ravel() > 0]
        """[windows, 2] frames. Speech that is played again has none; resegmentation gives it a voice."""
        if len(self.windows) > 1:
            self.windows = self.windows[~is_repeat(self.frames.local, self.windows)]

    @cached_property
    def frames(self) -> Frames:
        return compute_frames(self.samples, self.rate, self.activity)

    @property
    def can_be_split(self) -> bool:
        return first_clusters(len(self.windows), self.activity.audible.sum() / FRAMES_PER_SECOND) > 1

    @property
    def speech_spans(self) -> Floats:
        return find_runs(self.activity.speech) / FRAMES_PER_SECOND

    def voices(
        self, model: TimbreModel, network_vectors: Callable[[], Floats] | None, least: int, most: int
    ) -> BlockVoices:
        """`network_vectors` waits for the network's unit vectors of the windows."""
        stats = model.statistics(self.frames, FRAMES_PER_STEP)
        window_steps = [slice(*steps) for steps in np.rint(self.windows / FRAMES_PER_STEP).astype(np.intp)]
        counts, sums = split(np.stack([stats[steps].sum(axis=0) for steps in window_steps]))
        frames = counts.sum(axis=1) + 2
        by_gaussian = (sums / np.sqrt((counts + WINDOW_RELEVANCE) * frames[:, None])).reshape(len(sums), -1)
        vectors: dict[Cue, Floats] = {
            "timbre": np.hstack([by_gaussian, MEAN_WEIGHT * sums.sum(axis=1) / frames]),
            "pitch": self._log_pitches(),
        }
        if network_vectors:
            vectors["network"] = network_vectors()
        windows = Clusters.of_windows(frames.ravel() / FRAMES_PER_SECOND, vectors)
        labels = cluster_windows(windows, least, most)
        if not labels.max():
            return BlockVoices(windows.grouped(labels), [self.speech_spans])

        step_labels, step_scores = np.full(len(stats), NOBODY), np.zeros((len(stats), labels.max() + 1))
        for steps, label, scores in zip(window_steps, labels, _network_scores(windows, labels), strict=True):
            step_labels[steps], step_scores[steps] = label, scores
        speech = self.activity.speech
        step_speech = np.logical_or.reduceat(speech, np.arange(0, len(speech), FRAMES_PER_STEP))
        by_frame = resegment(stats, step_speech, step_labels, step_scores).repeat(FRAMES_PER_STEP)
        runs = (find_runs(speech & (by_frame[: len(speech)] == voice)) for voice in range(labels.max() + 1))
        return BlockVoices(windows.grouped(labels), [frames / FRAMES_PER_SECOND for frames in runs])

    def _log_pitches(self) -> Floats:
        """[windows, 1]: the median of each."""
        tracks = (self.activity.pitch.f0[first:end] for first, end in self.windows)
        voiced = (np.sort(f0[f0 > 0]) for f0 in tracks)
        return np.log([[f0[len(f0) // 2]] for f0 in voiced], dtype=np.float64)


def _network_scores(windows: Clusters, labels: Ints) -> Floats:
    """[windows, voices]: the scaled cosine with each voice's other windows, or 0 with no network."""
    members = np.eye(labels.max() + 1)[labels] * windows.seconds[:, None]
    if (vectors := windows.means.get("network")) is None:
        return np.zeros_like(members)
    others = members.T @ vectors - members[:, :, None] * vectors[:, None]
    # A voice of one window has no other.
    others += 1e-3 * (members.T @ vectors)
    return np.asarray(NETWORK_SCORE_SCALE * np.einsum("wvd,wd->wv", unit_length(others), vectors))
