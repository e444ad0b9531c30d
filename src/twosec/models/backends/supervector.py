"""The cosine between MAP supervectors, after eigenchannels are removed. It is the back end of `best`."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.backends.base import UbmBackend
from twosec.models.background import SESSIONS_PER_BLOCK, Background, Session, by_speaker
from twosec.models.gmm.aligner import Aligner, AlignerSettings, aligned_statistics, train_aligner
from twosec.models.gmm.ubm import map_offsets
from twosec.models.subspace import Subspace, each_session, train_subspace, within_speakers
from twosec.models.subspace.vector_scoring import unit_length
from twosec.seeds import rng_for
from twosec.settings import option

DAMPING_VOICES = 600
EIGENVOICE_VOICES = 2000


@dataclass(frozen=True)
class SupervectorSettings(AlignerSettings):
    channel_rank: int = option(40, "eigenchannels; 0 for none", minimum=0)
    relevance: float = option(3.0, "frames that move a mean half way", minimum=1e-3)
    enroll_relevance: float = option(0.0, "the same for a speaker's model; 0 is --relevance", minimum=0)
    voice_rank: int = option(0, "main directions between speakers, such as sex, to down-weight", minimum=0)
    eigenvoices: int = option(0, "keep only so many main directions between speakers; 0 for all", minimum=0)


@dataclass(frozen=True, eq=False)
class Eigenvoices:
    """A sentence, a noise or a microphone leaves its mark all over a supervector, and two recordings that
    share it look alike. Little of that lies along the few directions in which voices differ most."""

    mean: Floats
    basis: Floats
    """[rank, size], orthonormal."""

    @classmethod
    def of(cls, voices: Floats, rank: int) -> Self:
        mean = voices.mean(axis=0)
        return cls(mean, _main_directions(voices - mean, rank)[1].astype(np.float32))


@dataclass(frozen=True, eq=False)
class Supervector(UbmBackend):
    settings: SupervectorSettings
    aligner: Aligner
    channels: Subspace
    damping: Floats
    """[voice rank, size], orthogonal. A supervector x becomes x - x @ damping.T @ damping."""
    eigenvoices: Eigenvoices | None = None

    symmetric: ClassVar[bool] = True
    has_vectors: ClassVar[bool] = True
    ubm_type: ClassVar[type] = Aligner

    @classmethod
    def ubm_settings(cls, settings: SupervectorSettings) -> AlignerSettings:
        return AlignerSettings(**{name: getattr(settings, name) for name in vars(AlignerSettings())})

    @classmethod
    def train_ubm(cls, settings: SupervectorSettings, background: Background) -> Aligner:
        return train_aligner(settings, background)

    @classmethod
    def train_with(cls, aligner: Aligner, settings: SupervectorSettings, background: Background) -> Self:
        stats = background.convert(aligned_statistics, aligner=aligner, settings=settings)
        channels = train_subspace(
            stats, aligner.ubm.weights, within_speakers, settings.channel_rank, passes=0
        )
        backend = cls(settings, aligner, channels, np.empty((0, aligner.means.size), np.float32))
        if settings.voice_rank:
            voices = backend._voices(stats, DAMPING_VOICES)
            backend = replace(backend, damping=damping_of(voices, settings.voice_rank))
        if settings.eigenvoices:
            voices = backend._voices(stats, EIGENVOICE_VOICES)
            backend = replace(backend, eigenvoices=Eigenvoices.of(voices, settings.eigenvoices))
        return backend

    def _voices(self, stats: Background, count: int) -> Floats:
        """The models of so many background speakers at most."""
        chosen = rng_for(stats.seed, "voices").permutation(list(stats.speakers))[:count]
        return np.vstack(stats.total(_models, backend=self, chosen=chosen.tolist()))

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        return self.model_of(aligned_statistics(sessions, self.aligner, self.settings))

    def model_of(self, stats: Floats) -> Floats:
        """From the statistics of a speaker's sessions."""
        pooled = self.channels.removed_from(stats, self.settings.relevance).sum(axis=0, keepdims=True)
        return self._supervectors(pooled, self.settings.enroll_relevance or self.settings.relevance).ravel()

    def prepare(self, tests: Sequence[Floats]) -> list[Floats]:
        stats, relevance = aligned_statistics(tests, self.aligner, self.settings), self.settings.relevance
        return list(self._supervectors(self.channels.removed_from(stats, relevance), relevance)[:, None])

    @property
    def models_hold_tests(self) -> bool:
        return self.settings.enroll_relevance in (0, self.settings.relevance)

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return models @ np.vstack(tests).T

    def _supervectors(self, stats: Floats, relevance: float) -> Floats:
        scales = (self.aligner.ubm.weights**0.25).astype(np.float32)[:, None]
        vectors = (map_offsets(stats, relevance) * scales).reshape(len(stats), -1)
        vectors = unit_length(vectors - vectors @ self.damping.T @ self.damping)
        if self.eigenvoices:
            return unit_length((vectors - self.eigenvoices.mean) @ self.eigenvoices.basis.T)
        return vectors


def _models(stats: Iterable[Session], backend: Supervector, chosen: list[str]) -> list[Floats]:
    wanted = set(chosen)
    return [
        backend.model_of(np.stack([*itertools.islice(each_session(sessions), SESSIONS_PER_BLOCK)]))
        for speaker, sessions in by_speaker(stats)
        if speaker in wanted
    ]


def damping_of(voices: Floats, rank: int) -> Floats:
    """A few directions hold much of the speakers' variance, and would drown what tells similar voices apart.

    Each is brought half way, on a log scale, to the variance of the last.
    """
    variances, directions = _main_directions(voices, rank)
    gains = (variances[0] / variances) ** 0.25
    return np.asarray(directions * np.sqrt(1 - gains)[:, None], np.float32)


def _main_directions(voices: Floats, rank: int) -> tuple[Floats, Floats]:
    """Summed squares, rising, and their unit directions [rank, size]. Few speakers give fewer."""
    variances, mixtures = np.linalg.eigh(voices.astype(np.float64) @ voices.T)
    leading = np.flatnonzero(variances > 1e-6)[-min(rank, len(voices) // 2 or 1) :]
    return variances[leading], (mixtures[:, leading] / np.sqrt(variances[leading])).T @ voices
