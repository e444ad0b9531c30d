"""I-vectors: an utterance's factors in the total variability space, compared by cosine or PLDA."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.backend import DiagonalUbmBackend
from twosec.models.gmm.ubm import UbmSettings, statistics
from twosec.models.subspace import Subspace, each_session, train_subspace
from twosec.models.subspace.vector_scoring import VectorScorer, VectorSettings
from twosec.settings import option

# With fewer, the space fits the background's sessions, and new speakers all fall in one place.
SESSIONS_PER_FACTOR = 4


@dataclass(frozen=True)
class IvectorSettings(VectorSettings):
    ubm: UbmSettings = field(default_factory=UbmSettings)
    ivector_dim: int = option(
        100, "rank of the total variability space, if the background can fill it", minimum=1, maximum=2000
    )
    num_iters: int = option(2, "EM passes for that space, from its principal components", minimum=0)


@dataclass(frozen=True, eq=False)
class Ivector(DiagonalUbmBackend):
    settings: IvectorSettings
    ubm: Gmm
    space: Subspace
    scorer: VectorScorer

    has_vectors: ClassVar[bool] = True

    @classmethod
    def train_with(cls, ubm: Gmm, settings: IvectorSettings, background: Background) -> Self:
        stats = background.convert(statistics, ubm=ubm)
        sessions = sum(tally.sessions for tally in background.speakers.values())
        rank = min(settings.ivector_dim, max(sessions // SESSIONS_PER_FACTOR, 2))
        space = train_subspace(stats, ubm.weights, each_session, rank, settings.num_iters)
        return cls(settings, ubm, space, VectorScorer.train(settings, stats.convert(_ivectors, space=space)))

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        return self.scorer.enroll(np.vstack(self.prepare(sessions)))

    def prepare(self, tests: Sequence[Floats]) -> list[Floats]:
        return _ivectors(statistics(tests, self.ubm), self.space)

    @property
    def models_hold_tests(self) -> bool:
        return True

    def as_test(self, model: Floats) -> Floats:
        return self.scorer.restored(model[None, 1:])

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return self.scorer.score(models, np.vstack(tests))


def _ivectors(stats: Sequence[Floats] | Floats, space: Subspace) -> list[Floats]:
    return list(space.factors(np.asarray(stats))[:, None])
