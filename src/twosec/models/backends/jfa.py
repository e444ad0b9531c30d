"""Joint factor analysis: a session's means are m + V y + D z + U x, and tests get Glembek's linear score.

V holds the eigenvoices, U the eigenchannels, and D is relevance MAP. Without V this is the thesis's FA.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.backend import DiagonalUbmBackend
from twosec.models.gmm.ubm import (
    UbmSettings,
    discounted,
    map_offsets,
    remove_offsets,
    split,
    statistics,
)
from twosec.models.subspace import Subspace, each_speaker, train_subspace, within_speakers
from twosec.settings import Settings, option


@dataclass(frozen=True)
class JfaSettings(Settings):
    ubm: UbmSettings = field(default_factory=UbmSettings)
    voice_rank: int = option(50, "eigenvoices; 0 for none", minimum=0)
    channel_rank: int = option(40, "eigenchannels; 0 for none", minimum=0)
    relevance: float = option(4.0, "frames that move a mean half way", minimum=1e-3)
    num_iters: int = option(2, "EM passes for each space, from its principal components", minimum=0)


@dataclass(frozen=True, eq=False)
class Jfa(DiagonalUbmBackend):
    """A model is V y + D z."""

    settings: JfaSettings
    ubm: Gmm
    voices: Subspace
    channels: Subspace

    @classmethod
    def train_with(cls, ubm: Gmm, settings: JfaSettings, background: Background) -> Self:
        stats = background.convert(statistics, ubm=ubm)
        voices = train_subspace(stats, ubm.weights, each_speaker, settings.voice_rank, settings.num_iters)
        channels = train_subspace(
            stats, ubm.weights, within_speakers, settings.channel_rank, settings.num_iters
        )
        return cls(settings, ubm, voices, channels)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        relevance, stats = self.settings.relevance, statistics(sessions, self.ubm)
        # Each session's channel is estimated beside a voice, lest it take the speaker's share.
        channel_factors = self._joint.factors(discounted(stats, relevance))[:, self.voices.rank :]
        pooled = remove_offsets(stats, self.channels.offsets(channel_factors)).sum(axis=0, keepdims=True)
        voice = self.voices.offsets(self.voices.factors(discounted(pooled, relevance)))
        return (voice + map_offsets(remove_offsets(pooled, voice), relevance)).ravel()

    def prepare(self, tests: Sequence[Floats]) -> Iterable[Floats]:
        counts, sums = split(self.channels.removed_from(statistics(tests, self.ubm), self.settings.relevance))
        return list((sums / counts.sum(axis=1, keepdims=True)).reshape(len(tests), 1, -1))

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return models @ np.vstack(tests).T

    @cached_property
    def _joint(self) -> Subspace:
        return Subspace(np.concatenate([self.voices.loadings, self.channels.loadings], axis=2))
