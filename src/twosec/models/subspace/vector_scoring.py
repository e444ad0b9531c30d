"""Comparing i-vectors or embeddings: centre, LDA, WCCN, unit length, cosine or PLDA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.models.background import Background
from twosec.models.subspace.plda import Plda, diagonalise, gather_scatter, train_plda, whitener
from twosec.settings import Settings, option


@dataclass(frozen=True)
class VectorSettings(Settings):
    lda_dim: int = option(0, "most dimensions kept by LDA; 0 for no LDA", minimum=0)
    wccn: bool = option(False, "whiten the covariance within speakers")
    wccn_smoothing: float = option(
        0.0, "times the mean variance, added to each first; 1 makes WCCN half as strong", minimum=0
    )
    centring: float = option(1.0, "share of the background's mean that is removed", minimum=0, maximum=1)
    scoring: str = option("cosine", "how vectors are compared", choices=("cosine", "plda"))
    plda_iters: int = option(10, "EM passes of PLDA", minimum=0)


@dataclass(frozen=True, eq=False)
class VectorScorer:
    mean: Floats
    projection: Floats
    """[dim, kept dim]"""
    plda: Plda | None

    @classmethod
    def train(cls, settings: VectorSettings, vectors: Background) -> Self:
        dim = vectors.columns
        scatter = vectors.total(gather_scatter, dim=dim)
        projection: Floats = np.eye(dim)
        if settings.lda_dim:
            projection = diagonalise(*scatter.covariances())[0][
                :, : min(settings.lda_dim, len(scatter.counts) - 1)
            ]
            projection /= np.linalg.norm(projection, axis=0)  # whitening is left to WCCN
        if settings.wccn:
            within = projection.T @ scatter.covariances()[1] @ projection
            within += settings.wccn_smoothing * np.diag(within).mean() * np.eye(len(within))
            projection = projection @ whitener(within)
        scorer = cls(settings.centring * scatter.mean, projection, None)
        if settings.scoring == "cosine":
            return scorer
        scatter = vectors.convert(_normalise_each, scorer=scorer).total(
            gather_scatter, dim=projection.shape[1]
        )
        return replace(scorer, plda=train_plda(scatter, settings.plda_iters))

    def normalise(self, vectors: Floats) -> Floats:
        return unit_length((vectors - self.mean) @ self.projection)

    def restored(self, normalised: Floats) -> Floats:
        """Vectors that normalise to these."""
        return np.asarray(self.mean + normalised @ self._inverse)

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.pinv(self.projection.astype(np.float64))

    def enroll(self, vectors: Floats) -> Floats:
        """[n, dim] to a model: n, then the mean of the normalised vectors."""
        return np.concatenate([[len(vectors)], self.normalise(vectors).sum(axis=0) / len(vectors)])

    def score(self, models: Floats, tests: Floats) -> Floats:
        counts, means, tests = models[:, :1], unit_length(models[:, 1:]), self.normalise(tests)
        if not self.plda:
            return means @ tests.T
        means = self.plda.at_expected_length(means, counts)
        return self.plda.score(means, counts, self.plda.at_expected_length(tests, np.ones((1, 1))))


def unit_length(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-20)[..., None])


def _normalise_each(sessions: Sequence[Floats], scorer: VectorScorer) -> list[Floats]:
    return [scorer.normalise(vectors) for vectors in sessions]
