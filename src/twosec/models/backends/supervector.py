"""The cosine between MAP supervectors, after eigenchannels are removed. It is the back end of `best`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.aligner import Aligner, AlignerSettings, aligned_statistics, train_aligner
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.subspace import Subspace, train_subspace, within_speakers
from twosec.models.ubm import map_offsets
from twosec.models.vector_scoring import unit_length
from twosec.settings import option


@dataclass(frozen=True)
class SupervectorSettings(AlignerSettings):
    channel_rank: int = option(40, "eigenchannels; 0 for none", minimum=0)
    relevance: float = option(3.0, "frames that move a mean half way", minimum=1e-3)
    enroll_relevance: float = option(0.0, "the same for a speaker's model; 0 is --relevance", minimum=0)


@dataclass(frozen=True, eq=False)
class Supervector(Backend):
    settings: SupervectorSettings
    aligner: Aligner
    channels: Subspace

    symmetric: ClassVar[bool] = True

    @classmethod
    def train(cls, settings: SupervectorSettings, background: Background) -> Self:
        aligner = train_aligner(settings, background)
        stats = background.convert(aligned_statistics, aligner=aligner, settings=settings)
        channels = train_subspace(
            stats, aligner.guide.weights, within_speakers, settings.channel_rank, passes=0
        )
        return cls(settings, aligner, channels)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        pooled = self._compensated(sessions).sum(axis=0, keepdims=True)
        return self._supervectors(pooled, self.settings.enroll_relevance or self.settings.relevance).ravel()

    def prepare(self, tests: Sequence[Floats]) -> list[Floats]:
        return list(self._supervectors(self._compensated(tests), self.settings.relevance)[:, None])

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return models @ np.vstack(tests).T

    def _compensated(self, sessions: Sequence[Floats]) -> Floats:
        stats = aligned_statistics(sessions, self.aligner, self.settings)
        return self.channels.removed_from(stats, self.settings.relevance)

    def _supervectors(self, stats: Floats, relevance: float) -> Floats:
        scales = (self.aligner.guide.weights**0.25).astype(np.float32)[:, None]
        return unit_length((map_offsets(stats, relevance) * scales).reshape(len(stats), -1))
