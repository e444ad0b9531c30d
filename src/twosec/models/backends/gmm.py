"""The thesis's recogniser: a mixture trained from nothing on each speaker, scored by mean log-likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.bank import score_gmms
from twosec.models.gmm.training import GmmSettings, train_gmm
from twosec.seeds import rng_for


@dataclass(frozen=True, eq=False)
class SpeakerGmm(Backend):
    settings: GmmSettings
    seed: int

    @classmethod
    def train(cls, settings: GmmSettings, background: Background) -> Self:
        return cls(settings, background.seed)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        frames = np.concatenate(sessions)
        if len(frames) < self.settings.num_gauss:
            raise UnusableAudio(f"{len(frames)} frames are too few for {self.settings.num_gauss} Gaussians")
        gmm = train_gmm(frames, self.settings, rng_for(self.seed, "enroll"))
        return np.column_stack([gmm.weights, gmm.means, gmm.variances]).ravel()

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        tables = models.reshape(len(models), self.settings.num_gauss, -1)
        return score_gmms([Gmm(table[:, 0], *np.hsplit(table[:, 1:], 2)) for table in tables], tests).T
