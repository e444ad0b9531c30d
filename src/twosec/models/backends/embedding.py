"""For front ends that give one vector a recording: a pretrained network, or vectors made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.subspace.vector_scoring import VectorScorer, VectorSettings


@dataclass(frozen=True, eq=False)
class Embedding(Backend):
    settings: VectorSettings
    scorer: VectorScorer

    has_vectors: ClassVar[bool] = True

    @classmethod
    def train(cls, settings: VectorSettings, background: Background) -> Self:
        return cls(settings, VectorScorer.train(settings, background))

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        return self.scorer.enroll(np.concatenate(sessions))

    def vector(self, frames: Floats) -> Floats:
        return self.scorer.normalise(frames.mean(axis=0))

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        means = [vectors[0] if len(vectors) == 1 else vectors.mean(axis=0) for vectors in tests]
        return self.scorer.score(models, np.array(means))
