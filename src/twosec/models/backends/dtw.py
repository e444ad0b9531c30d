"""Template matching: a test is warped onto each enrolled take of the passphrase."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.gmm.training import single_gaussian
from twosec.models.passphrase import check_takes
from twosec.models.subspace.vector_scoring import unit_length
from twosec.settings import Settings, option

SAMPLE_FRAMES = 20_000


@dataclass(frozen=True)
class DtwSettings(Settings):
    subsample: int = option(2, "one frame in this many is aligned", minimum=1)
    nearest: int = option(3, "takes whose distances are averaged: those nearest to the test", minimum=1)
    order_only: bool = option(
        False, "score only what keeping the frames in order costs, which tells of the words and not the voice"
    )


@dataclass(frozen=True, eq=False)
class Dtw(Backend):
    """A model has a row for each enrolled frame: the number of its take, from 1, and the prepared frame."""

    settings: DtwSettings
    mean: Floats
    deviation: Floats
    """Of the background's frames, so that every feature counts alike."""

    fixed_size: ClassVar[bool] = False

    @classmethod
    def train(cls, settings: DtwSettings, background: Background) -> Self:
        gaussian = single_gaussian(background.sample_rows(SAMPLE_FRAMES))
        return cls(settings, gaussian.means[0], np.sqrt(gaussian.variances[0]))

    def prepare(self, tests: Sequence[Floats]) -> list[Floats]:
        """Frames are brought to unit length, so that a few odd ones can't outweigh the rest."""
        standard = ((frames[:: self.settings.subsample] - self.mean) / self.deviation for frames in tests)
        return [unit_length(frames).astype(np.float32) for frames in standard]

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        check_takes(sessions)
        takes = self.prepare(sessions)
        take_of = np.repeat(1 + np.arange(len(takes)), [*map(len, takes)])
        return np.hstack([take_of[:, None], np.vstack(takes)], dtype=np.float32).ravel()

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        """Minus the mean distance to the nearest takes."""
        from twosec.models.dtw import dtw_distances, unordered_distances

        takes = [self._takes(model) for model in models]
        templates = [take for model_takes in takes for take in model_takes]
        distances = dtw_distances(templates, tests)
        if self.settings.order_only:
            distances -= unordered_distances(templates, tests)
        by_model = np.split(distances, np.cumsum([*map(len, takes)])[:-1])
        return -np.stack([np.sort(rows, axis=0)[: self.settings.nearest].mean(axis=0) for rows in by_model])

    def _takes(self, model: Floats) -> list[Floats]:
        rows = model.reshape(-1, 1 + len(self.mean))
        return [rows[rows[:, 0] == number, 1:] for number in range(1, 1 + int(rows[:, 0].max()))]
