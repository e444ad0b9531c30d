"""The thesis's recogniser: a mixture trained from nothing on each speaker, scored by mean log-likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.gmm.speakers import SpeakerGmms
from twosec.models.gmm.training import GmmSettings
from twosec.seeds import rng_for


@dataclass(frozen=True, eq=False)
class SpeakerGmm(Backend):
    settings: GmmSettings
    seed: int

    @classmethod
    def train(cls, settings: GmmSettings, background: Background) -> Self:
        return cls(settings, background.seed)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        speaker = np.concatenate(sessions), rng_for(self.seed, "enroll")
        return SpeakerGmms.train([speaker], self.settings).as_array().ravel()

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return SpeakerGmms.from_array(models.reshape(len(models), self.settings.num_gauss, -1)).score(tests).T
