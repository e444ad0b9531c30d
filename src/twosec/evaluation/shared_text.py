"""Taking out of a score what it owes to the two sides saying the same words."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats, Labels
from twosec.models.subspace.plda import whitener
from twosec.models.subspace.vector_scoring import unit_length

# Different texts seldom reach the first similarity. One sentence read by two people gives about the second,
# and what lies past that is mostly the same person saying it.
SIMILARITY_RANGE = (0.12, 0.32)
# Calibration trials share words only by chance, where most of a similarity is error. That flattens the
# slope, to about a quarter of what the shared sentences of TIMIT and RAVDESS show.
DILUTION = 4.0


@dataclass(frozen=True, eq=False)
class TextSpace:
    """It compares text signatures by what they add to those of speech in general."""

    mean: Floats
    axes: Floats

    @classmethod
    def fit(cls, signatures: Floats) -> Self:
        covariance = np.cov(signatures.T)
        smoothed = covariance + np.diag(covariance).mean() * np.eye(len(covariance))
        return cls(signatures.mean(axis=0), whitener(smoothed))

    def similarity(self, models: Floats, tests: Floats) -> Floats:
        """[models, tests] cosines."""
        models, tests = (unit_length((signatures - self.mean) @ self.axes) for signatures in (models, tests))
        return models @ tests.T


def text_slope(scores: Floats, similarities: Floats, conditions: Labels, weights: Floats) -> float:
    """How much strangers' scores rise with their texts' similarity, within each condition."""
    _, numbers = np.unique(conditions, return_inverse=True)
    means = np.bincount(numbers, weights * similarities) / np.bincount(numbers, weights)
    centred = similarities - means[numbers]
    return max(DILUTION * float((weights * centred) @ scores / ((weights * centred) @ centred + 1e-12)), 0.0)


def without_shared_text(scores: Floats, similarities: Floats, slope: float) -> Floats:
    return np.asarray(scores - slope * (similarities.clip(*SIMILARITY_RANGE) - SIMILARITY_RANGE[0]))
