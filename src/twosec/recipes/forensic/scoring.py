"""Scores between recordings, from the vectors of one or two systems, adapted to a reference population.

A trial has a model side and a test side, which may be in different conditions. Each side is centred on the
reference recordings that stand in for it, and is normalised against those of the other side.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.linking import PairScorer, score_all_pairs
from twosec.evaluation.normalisation import impostor_moments, z_norm
from twosec.models.subspace.vector_scoring import unit_length

MIN_COHORT_SPEAKERS = 5
MODEL_SIDE = 0


class Treatment(NamedTuple):
    half_weight_scatter: float
    """WCCN leaves half of a direction in which the scatter within speakers is this; vectors have length 1."""
    centring: float
    """The share of the reference's mean that is removed."""
    s_norm: bool
    weight: float


# A network has learnt to ignore the channel, and a few dozen speakers' S-norm only adds noise to its cosines.
# Those spread a tenth as widely as normalised scores, so it has about 70 % of the say.
TREATMENTS = {"network": Treatment(1.5, 0.5, False, 23.0), "supervector": Treatment(0.15, 1.0, True, 1.0)}


@dataclass(frozen=True, eq=False)
class Vectors:
    by_system: dict[str, Floats]
    """[pieces, dim] of unit length, by a name of TREATMENTS."""
    recordings: Ints
    """[pieces]: the number of each one's recording."""
    speakers: Ints
    """[pieces], numbered from 0."""

    def __getitem__(self, chosen: Bools) -> "Vectors":
        by_system = {name: vectors[chosen] for name, vectors in self.by_system.items()}
        return Vectors(by_system, self.recordings[chosen], self.speakers[chosen])

    def by_recording(self, values: Floats) -> Floats:
        """[pieces, n] to [recordings, n]: their means, in the order of the recordings' numbers."""
        members = np.unique(self.recordings)[:, None] == self.recordings
        return (
            np.asarray(members @ values / members.sum(axis=1, keepdims=True))
            if len(members) < len(values)
            else values
        )


@dataclass(frozen=True, eq=False)
class Wccn:
    """Regularised, and in low-rank form, as recordings are far fewer than dimensions."""

    directions: Floats
    """[recordings, dim]: the principal axes of the scatter within speakers, each as long as its spread."""
    shrinkage: Floats
    """[recordings]"""

    @classmethod
    def fit(cls, vectors: Floats, speakers: Ints, half_weight_scatter: float) -> Self:
        same = speakers[:, None] == speakers
        deviations = vectors - (same / same.sum(axis=1)) @ vectors
        scatters, rotation = np.linalg.eigh(deviations @ deviations.T)
        # (1 - sqrt(half_weight_scatter / total)) / scatter, in a form that is safe where the scatter is 0.
        totals = scatters + half_weight_scatter
        return cls(rotation.T @ deviations, 1 / (totals + np.sqrt(half_weight_scatter * totals)))

    def apply(self, centred: Floats) -> Floats:
        """[n, dim], of unit length."""
        return unit_length(centred - (centred @ self.directions.T * self.shrinkage) @ self.directions)


class Scorer:
    """A score depends on its two recordings and the reference alone. A recording's pieces count equally."""

    def __init__(self, sides: Sequence[Vectors]) -> None:
        """The reference's stand-ins for the model side and the test side, or one set for both."""
        self._means: dict[str, list[Floats]] = {}
        self._wccn: dict[str, Wccn] = {}
        self._cohorts: dict[str, list[Floats]] = {}
        speakers = np.concatenate([side.speakers for side in sides])
        if min(len(np.unique(side.speakers)) for side in sides) < MIN_COHORT_SPEAKERS:
            return
        for name in sides[0].by_system:
            means = [side.by_system[name].mean(axis=0) for side in sides]
            # What sets the two sides apart is removed in full.
            kept = (1 - TREATMENTS[name].centring) * np.mean(means, axis=0)
            means = [mean - kept for mean in means]
            centred = [side.by_system[name] - mean for side, mean in zip(sides, means, strict=True)]
            # With two sides, a recording is there twice.
            scatter = len(sides) * TREATMENTS[name].half_weight_scatter
            self._wccn[name] = Wccn.fit(np.vstack(centred), speakers, scatter)
            self._means[name], self._cohorts[name] = means, [*map(self._wccn[name].apply, centred)]

    def score(self, models: Vectors, tests: Vectors) -> Floats:
        """[model recordings, test recordings]"""
        return np.asarray(sum(self._score(name, models, tests) for name in models.by_system))

    def score_pairs(self, calls: Vectors) -> Floats:
        """[recordings, recordings]. Z-norm, averaged over a pair's two directions, is S-norm."""
        scores = []
        for name in calls.by_system:
            vectors, moments = self._adapted(name, calls, MODEL_SIDE)

            def z_normed(models: Floats, tests: Sequence[Floats], moments: Floats = moments) -> Floats:
                return z_norm(models @ np.transpose(tests), moments)

            pairs = score_all_pairs(
                [PairScorer(range(len(vectors)), vectors, z_normed)], vectors, len(vectors)
            )
            scores.append(TREATMENTS[name].weight * pairs)
        return np.asarray(sum(scores))

    def _score(self, name: str, models: Vectors, tests: Vectors) -> Floats:
        (rows, row_moments), (columns, column_moments) = (
            self._adapted(name, vectors, side) for side, vectors in enumerate((models, tests))
        )
        cosines = rows @ columns.T
        s_normed = (z_norm(cosines, row_moments) + z_norm(cosines.T, column_moments).T) / 2
        return np.asarray(TREATMENTS[name].weight * s_normed)

    def _adapted(self, name: str, pieces: Vectors, side: int) -> tuple[Floats, Floats]:
        """Each recording's vector, and the mean and deviation of its cosines with the cohort."""
        vectors, moments = pieces.by_system[name], np.tile([0.0, 1.0], (len(pieces.recordings), 1))
        if name in self._wccn:
            count = len(self._means[name])
            vectors = self._wccn[name].apply(vectors - self._means[name][side % count])
            if TREATMENTS[name].s_norm:
                moments = impostor_moments(vectors @ self._cohorts[name][(side + 1) % count].T)
        return pieces.by_recording(vectors), pieces.by_recording(moments)
