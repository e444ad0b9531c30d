"""Speakers as classes of vectors: their scatter, LDA, WCCN and two-covariance PLDA."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.models.background import Session, by_speaker

# Of the mean variance. It keeps a covariance invertible when there are fewer vectors than dimensions.
VARIANCE_FLOOR = 1e-4


@dataclass(frozen=True, eq=False)
class Scatter:
    """All that LDA, WCCN and PLDA need of labelled vectors. Those of separate speakers add up."""

    counts: Floats
    """[speakers, 1]"""
    means: Floats
    """[speakers, dim]"""
    within: Floats
    """[dim, dim]: summed outer products about the speakers' means."""

    def __add__(self, other: Self) -> "Scatter":
        counts, means = np.vstack([self.counts, other.counts]), np.vstack([self.means, other.means])
        return Scatter(counts, means, self.within + other.within)

    @property
    def mean(self) -> Floats:
        return np.asarray((self.counts * self.means).sum(axis=0) / self.counts.sum())

    def covariances(self) -> tuple[Floats, Floats]:
        """Between and within speakers, each vector counting once."""
        if len(self.counts) < 2 or not self.within.any():
            raise UserError(
                "LDA, WCCN and PLDA need two background speakers or more, and some with several utterances; "
                "give more speech, or cut it with --augment.cut-seconds"
            )
        centred = self.means - self.mean
        return (self.counts * centred).T @ centred / self.counts.sum(), floored(
            self.within / self.counts.sum()
        )


def gather_scatter(sessions: Iterable[Session], dim: int) -> Scatter:
    """Each row of a session's matrix is a vector."""
    counts, means, within = [], [], np.zeros((dim, dim))
    for _, speaker_sessions in by_speaker(sessions):
        vectors = np.vstack([matrix for _, matrix in speaker_sessions], dtype=np.float64)
        counts.append(len(vectors))
        means.append(vectors.mean(axis=0))
        vectors -= means[-1]
        within += vectors.T @ vectors
    return Scatter(np.reshape(counts, (-1, 1)).astype(np.float64), np.reshape(means, (-1, dim)), within)


def floored(covariance: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariance)
    return np.asarray((vectors * np.maximum(values, VARIANCE_FLOOR * values.mean())) @ vectors.T)


def whitener(covariance: Floats) -> Floats:
    """[..., dim, dim]: rows with this covariance, times it, have the identity."""
    return np.linalg.inv(np.linalg.cholesky(covariance)).mT


def diagonalise(between: Floats, within: Floats) -> tuple[Floats, Floats]:
    """The transform that makes `within` the identity and `between` diagonal, and that diagonal, falling."""
    white = whitener(within)
    values, vectors = np.linalg.eigh(white.T @ between @ white)
    return white @ vectors[:, ::-1], np.maximum(values[::-1], 0)


@dataclass(frozen=True, eq=False)
class Plda:
    """After `project`, a speaker is N(0, diag(between)), and a vector is its speaker plus N(0, I)."""

    mean: Floats
    transform: Floats
    between: Floats

    def project(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.transform

    def at_expected_length(self, means: Floats, counts: Floats) -> Floats:
        """Means of `counts` [n, 1] vectors, moved to the distance from `mean` that the model expects.

        This is Kaldi's length normalisation. New speakers' vectors don't lie as the background's do.
        """
        spread = np.mean(self.project(means) ** 2 / (self.between + 1 / counts), axis=1, keepdims=True)
        return np.asarray(self.mean + (means - self.mean) / np.sqrt(np.maximum(spread, 1e-20)))

    def speakers(self, means: Floats, counts: Floats) -> tuple[Floats, Floats]:
        """Posterior means and variances [n, dim] of speakers with `counts` [n, 1] vectors about `means`."""
        variances = self.between / (counts * self.between + 1)
        return counts * variances * self.project(means), variances

    def score(self, means: Floats, counts: Floats, tests: Floats) -> Floats:
        """[speakers, tests]: log-likelihood ratios."""
        centres, variances = self.speakers(means, counts)
        same_precision, any_precision, tests = (
            1 / (1 + variances),
            1 / (1 + self.between),
            self.project(tests),
        )
        constant = (np.log(same_precision / any_precision) - same_precision * centres**2).sum(
            axis=1, keepdims=True
        )
        return np.asarray(
            (same_precision * centres) @ tests.T
            + 0.5 * (constant + (any_precision - same_precision) @ (tests**2).T)
        )


def train_plda(scatter: Scatter, passes: int) -> Plda:
    """EM, from the scatter's own covariances."""
    between, within = scatter.covariances()
    counts, plda = scatter.counts, Plda(scatter.mean, *diagonalise(floored(between), within))
    for _ in range(passes):
        centres, variances = plda.speakers(scatter.means, counts)
        misses = plda.project(scatter.means) - centres
        between = centres.T @ centres + np.diag(variances.sum(axis=0))
        within = plda.transform.T @ scatter.within @ plda.transform
        within += (counts * misses).T @ misses + np.diag((counts * variances).sum(axis=0))
        step, spread = diagonalise(between / len(counts), floored(within / counts.sum()))
        plda = Plda(plda.mean, plda.transform @ step, spread)
    return plda
