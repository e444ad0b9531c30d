"""A left-to-right HMM of a speaker's passphrase, MAP-adapted from the UBM and scored against it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.backend import DiagonalUbmBackend
from twosec.models.gmm.ubm import UbmSettings, map_offsets, remove_offsets, statistics
from twosec.models.passphrase import check_takes
from twosec.settings import Settings, option

if TYPE_CHECKING:
    from twosec.models.hmm import LeftToRightHmm


@dataclass(frozen=True)
class HmmSettings(Settings):
    ubm: UbmSettings = field(default_factory=lambda: UbmSettings(num_gauss=32))
    frames_per_state: float = option(5.0, "of the median take, which sets the number of states", minimum=1)
    relevance: float = option(3.0, "frames that move a mean half way", minimum=1e-3)
    weight_relevance: float = option(2.0, "frames that move a state's weights half way", minimum=1e-3)
    num_iters: int = option(3, "rounds of Viterbi alignment, after an even split", minimum=0)


@dataclass(frozen=True, eq=False)
class Hmm(DiagonalUbmBackend):
    """The UBM is adapted to all of the speaker's takes, and that mixture to the frames of each state.

    A model has a row for each state: its chance of staying, its weights, and the offsets of its means from
    the UBM's, in standard deviations.
    """

    settings: HmmSettings
    ubm: Gmm

    fixed_size: ClassVar[bool] = False

    @classmethod
    def train_with(cls, ubm: Gmm, settings: HmmSettings, background: Background) -> Self:
        return cls(settings, ubm)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        check_takes(sessions)
        states = max(round(np.median([*map(len, sessions)]) / self.settings.frames_per_state), 1)
        takes = [_at_least(states, frames) for frames in sessions]
        model = self._adapt(takes, [np.arange(len(frames)) * states // len(frames) for frames in takes])
        for _ in range(self.settings.num_iters):
            model = self._adapt(takes, [path for _, path in self.hmm_of(model).align(takes)])
        return model

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        under_ubm = np.array([self.ubm.log_likelihoods(frames).mean() for frames in tests])
        scores = np.empty((len(models), len(tests)))
        for model_scores, hmm in zip(scores, map(self.hmm_of, models), strict=True):
            paths = hmm.align([_at_least(hmm.size, frames) for frames in tests])
            model_scores[:] = [log_likelihood / len(path) for log_likelihood, path in paths]
        return np.asarray(scores - under_ubm)

    def hmm_of(self, model: Floats) -> "LeftToRightHmm":
        from twosec.models.hmm import LeftToRightHmm

        rows = model.reshape(-1, 1 + self.ubm.size * (1 + self.ubm.dim))
        stay, weights, offsets = np.hsplit(rows[rows[:, 0] > 0], [1, 1 + self.ubm.size])
        means = self.ubm.means + offsets.reshape(-1, *self.ubm.means.shape) * np.sqrt(self.ubm.variances)
        return LeftToRightHmm(stay[:, 0], weights, means, self.ubm.variances)

    def _adapt(self, takes: Sequence[Floats], paths: Sequence[Ints]) -> Floats:
        frames, state_of, settings = np.concatenate(takes), np.concatenate(paths), self.settings
        durations = np.bincount(state_of)[:, None]
        stats = statistics([frames[state_of == state] for state in range(len(durations))], self.ubm)
        speaker = map_offsets(stats.sum(axis=0), settings.relevance)
        offsets = speaker + map_offsets(remove_offsets(stats, speaker), settings.relevance)
        weights = stats[..., 0] + settings.weight_relevance * self.ubm.weights
        # Each take leaves a state once. One more stay and one more exit keep both possible.
        stay = (durations - len(takes) + 1) / (durations + 2)
        rows = [stay, weights / weights.sum(axis=1, keepdims=True), offsets.reshape(len(stay), -1)]
        return np.hstack(rows, dtype=np.float32).ravel()


def _at_least(count: int, frames: Floats) -> Floats:
    """Speech that is too quick to pass through every state is slowed, so that it still gets a score."""
    return frames if len(frames) >= count else frames[np.arange(count) * len(frames) // count]
