"""One part of a system: a trained back end with its cohort."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, blocks
from twosec.models.backends.base import Backend

MODELS_PER_BLOCK = 256
TESTS_PER_BLOCK = 64
# A product of two vectors costs far less than a call, so a trial list's tests go so many at a time.
VECTOR_TESTS_PER_CALL = 32


class PreparedTests(NamedTuple):
    """All the work on some tests that no speaker model affects."""

    by_part: list[list[Floats]]
    moments: Floats
    """[tests, 2 * pools]: the mean and deviation of the cohort's scores for each."""


@dataclass(frozen=True, eq=False)
class Cohort:
    """Impostors, in the same order in every part. What the kind of normalisation doesn't use is empty."""

    models: Floats
    test_rows: Floats
    """The prepared tests, stacked."""
    test_ends: Floats

    @cached_property
    def tests(self) -> list[Floats]:
        """With a symmetric back end none are kept, and the models stand in."""
        if not self.test_rows.size:
            return list(self.models[:, None])
        return np.split(self.test_rows, self.test_ends.astype(np.intp))[:-1]


@dataclass(frozen=True, eq=False)
class Part:
    backend: Backend
    cohort: Cohort
    model_size: int
    """1 where the back end's models differ in size: a speaker model then has their size in this place."""
    scale: float = 1.0
    """Brings its scores to the spread of the others', where they are added before normalisation."""

    def score(self, models: Floats, prepared: Sequence[Floats], wanted: Bools | None = None) -> Floats:
        """[models, tests], not normalised. Given `wanted`, of that shape, the other scores mean nothing."""
        if wanted is not None and wanted.mean() < 0.5:
            return self._score_wanted(models, prepared, wanted)
        scores = np.empty((len(models), len(prepared)))
        for rows, columns in itertools.product(
            blocks(len(models), MODELS_PER_BLOCK), blocks(len(prepared), TESTS_PER_BLOCK)
        ):
            scores[rows, columns] = self.backend.score(
                np.asarray(models[rows], np.float32), prepared[columns]
            )
        return self.scale * scores

    def _score_wanted(self, models: Floats, prepared: Sequence[Floats], wanted: Bools) -> Floats:
        scores = np.zeros(wanted.shape)
        for columns in blocks(len(prepared), VECTOR_TESTS_PER_CALL if self.backend.has_vectors else 1):
            rows = np.flatnonzero(wanted[:, columns].any(axis=1))
            scores[rows, columns] = self.score(models[rows], prepared[columns])
        return scores
