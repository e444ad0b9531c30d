"""A linear SVM for each speaker on GMM supervectors, against background impostors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.backend import DiagonalUbmBackend
from twosec.models.gmm.ubm import UbmSettings, map_offsets, statistics
from twosec.models.subspace import Subspace, train_subspace, within_speakers
from twosec.models.subspace.vector_scoring import unit_length
from twosec.settings import Settings, option


@dataclass(frozen=True)
class GmmSvmSettings(Settings):
    ubm: UbmSettings = field(default_factory=UbmSettings)
    relevance: float = option(4.0, "frames that move a mean half way", minimum=1e-3)
    compensation: str = option(
        "none",
        "project out nuisance directions, or remove eigenchannels first",
        choices=("none", "nap", "fa"),
    )
    channel_rank: int = option(40, "directions of either", minimum=1)
    num_iters: int = option(2, "EM passes for the eigenchannels", minimum=0)
    impostors: int = option(1000, "background sessions that each SVM is trained against", minimum=1)
    example_frames: int = option(200, "enrolment speech is cut into examples of about this length", minimum=1)
    cost: float = option(1.0, "the SVM's C, for supervectors of unit length", minimum=1e-6)


@dataclass(frozen=True, eq=False)
class GmmSvm(DiagonalUbmBackend):
    """A model is the separating plane: its normal, then its offset."""

    settings: GmmSvmSettings
    ubm: Gmm
    channels: Subspace
    impostors: Floats
    """[impostors, components * dim]"""

    @classmethod
    def train_with(cls, ubm: Gmm, settings: GmmSvmSettings, background: Background) -> Self:
        stats = background.convert(statistics, ubm=ubm)
        rank = 0 if settings.compensation == "none" else settings.channel_rank
        passes = settings.num_iters if settings.compensation == "fa" else 0
        backend = cls(
            settings, ubm, train_subspace(stats, ubm.weights, within_speakers, rank, passes), np.empty(0)
        )
        impostors = stats.sample_sessions(settings.impostors, "impostors")
        return replace(
            backend, impostors=backend._supervectors(np.stack([matrix for _, matrix in impostors]))
        )

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        from sklearn.svm import SVC

        counts = [max(round(len(frames) / self.settings.example_frames), 1) for frames in sessions]
        pieces = (
            piece
            for frames, count in zip(sessions, counts, strict=True)
            for piece in np.array_split(frames, count)
        )
        examples = self._supervectors(statistics([*pieces], self.ubm))
        cross = examples @ self.impostors.T
        kernel = np.block([[examples @ examples.T, cross], [cross.T, self._impostor_kernel]])
        svm = SVC(C=self.settings.cost, kernel="precomputed", class_weight="balanced", tol=1e-5)
        svm.fit(kernel, np.arange(len(kernel)) < len(examples))
        weights = np.zeros(len(kernel), np.float32)
        weights[svm.support_] = svm.dual_coef_[0]
        return np.append(
            weights[: len(examples)] @ examples + weights[len(examples) :] @ self.impostors, svm.intercept_
        )

    def prepare(self, tests: Sequence[Floats]) -> Iterable[Floats]:
        return self._supervectors(statistics(tests, self.ubm))[:, None]

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return models[:, :-1] @ np.vstack(tests).T + models[:, -1:]

    def _supervectors(self, stats: Floats) -> Floats:
        """[n, components * dim], scaled so that a dot product is the linearised Kullback-Leibler kernel."""
        if self.settings.compensation == "fa":
            stats = self.channels.removed_from(stats, self.settings.relevance)
        vectors = (map_offsets(stats, self.settings.relevance) * self._scales).reshape(len(stats), -1)
        if self.settings.compensation == "nap":
            vectors -= (vectors @ self._nuisance.T) @ self._nuisance
        return unit_length(vectors)

    @cached_property
    def _scales(self) -> Floats:
        return np.sqrt(self.ubm.weights, dtype=np.float32)[:, None]

    @cached_property
    def _nuisance(self) -> Floats:
        """[rank, components * dim], orthonormal: before any EM, the loadings are principal components."""
        return unit_length(
            (self.channels.loadings * self._scales[..., None]).reshape(-1, self.channels.rank).T
        )

    @cached_property
    def _impostor_kernel(self) -> Floats:
        return self.impostors @ self.impostors.T
