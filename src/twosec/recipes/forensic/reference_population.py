"""Likelihood ratios from a reference population: other speakers, recorded as the case's calls were.

A recording is a vector. The reference gives the within-class covariance normalisation (WCCN) that adapts the
vectors to the case, and is the cohort of S-norm. Its trials, each scored and calibrated without its two
speakers, say what a score means, how good the ratios are and how large they may be.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.evaluation.detection import cllr
from twosec.evaluation.linking import PairScorer, score_all_pairs
from twosec.evaluation.normalisation import impostor_moments, z_norm
from twosec.evaluation.ratio_bounds import supported_bounds
from twosec.models.subspace.vector_scoring import unit_length

MIN_CALIBRATION_SPEAKERS = 10
"""With two recordings or more each."""
MIN_COHORT_SPEAKERS = 5
MAX_VALIDATION_GROUPS = 20

# A direction keeps half its weight where the scatter within speakers is this much; vectors have length 1.
HALF_WEIGHT_SCATTER = 0.15


class Trials(NamedTuple):
    """One recording against one or more of a speaker's."""

    values: Floats
    test_speakers: Ints
    model_speakers: Ints

    @property
    def is_target(self) -> Bools:
        return np.asarray(self.test_speakers == self.model_speakers)


@dataclass(frozen=True, eq=False)
class ValidatedCalibration:
    """From a score to a natural-log likelihood ratio, with the trials that validate and bound it."""

    fitted: Calibration
    validation: Trials
    """Their ratios, not yet bounded."""

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return supported_bounds(self.validation.values, self.validation.is_target)

    @property
    def is_useful(self) -> bool:
        rises, (lower, upper) = self.fitted.weights[1, 0] > 0, self.bounds
        return bool(
            rises and lower < 0 < upper and cllr(self.validation.values, self.validation.is_target) < 1
        )

    def unbounded(self, scores: Floats) -> Floats:
        return self.fitted.apply([scores])

    def bounded(self, llrs: Floats) -> Floats:
        return np.asarray(llrs.clip(*self.bounds))


@dataclass(frozen=True, eq=False)
class Adaptation:
    """Centring and regularised WCCN, in low-rank form, as recordings are far fewer than dimensions."""

    mean: Floats
    directions: Floats
    """[recordings, dim]: the principal axes of the scatter within speakers, each as long as its spread."""
    shrinkage: Floats
    """[recordings]"""

    @classmethod
    def fit(cls, vectors: Floats, speakers: Ints) -> Self:
        same = speakers[:, None] == speakers
        deviations = vectors - (same / same.sum(axis=1)) @ vectors
        scatters, rotation = np.linalg.eigh(deviations @ deviations.T)
        # (1 - sqrt(HALF_WEIGHT_SCATTER / total)) / scatter, in a form that is safe where the scatter is 0.
        totals = scatters + HALF_WEIGHT_SCATTER
        shrinkage = 1 / (totals + np.sqrt(HALF_WEIGHT_SCATTER * totals))
        return cls(vectors.mean(axis=0), rotation.T @ deviations, shrinkage)

    def apply(self, vectors: Floats) -> Floats:
        """[n, dim], of unit length."""
        centred = vectors - self.mean
        return unit_length(centred - (centred @ self.directions.T * self.shrinkage) @ self.directions)


@dataclass(frozen=True, eq=False)
class ReferencePopulation:
    vectors: Floats
    """[recordings, dim], of unit length."""
    speakers: Ints
    """[recordings], numbered from 0."""

    @property
    def max_recordings(self) -> int:
        """The most recordings of a candidate that it can calibrate for; 0 if it is too small for any."""
        counts = np.sort(np.bincount(self.speakers))
        return int(counts[-MIN_CALIBRATION_SPEAKERS]) - 1 if len(counts) >= MIN_CALIBRATION_SPEAKERS else 0

    def score_pairs(self, vectors: Floats) -> Floats:
        """Other speakers' [n, dim] to [n, n]. A score depends on its pair and the population alone."""
        vectors = vectors.astype(np.float64)
        moments = np.tile([0.0, 1.0], (len(vectors), 1))
        if len(np.unique(self.speakers)) >= MIN_COHORT_SPEAKERS:
            cohort = self.vectors.astype(np.float64)
            adaptation = Adaptation.fit(cohort, self.speakers)
            vectors = adaptation.apply(vectors)
            moments = impostor_moments(vectors @ adaptation.apply(cohort).T)

        # Z-norm, averaged over a pair's two directions, is S-norm.
        def z_normed_cosines(models: Floats, tests: Sequence[Floats]) -> Floats:
            return z_norm(models @ np.transpose(tests), moments)

        scorer = PairScorer(range(len(vectors)), vectors, z_normed_cosines)
        return score_all_pairs([scorer], vectors, len(vectors))

    def calibrate(self, recordings: int = 1) -> ValidatedCalibration:
        """For the mean score of a recording against that many of a candidate's, at most `max_recordings`."""
        trials = _trials(self._held_out_scores, self.speakers, recordings)
        scores, is_target, llrs = trials.values, trials.is_target, np.empty(len(trials.values))
        for held_out, tested in self._folds(trials.test_speakers, trials.model_speakers):
            training = ~(held_out[trials.test_speakers] | held_out[trials.model_speakers])
            llrs[tested] = fit_calibration([scores[training]], is_target[training]).apply([scores[tested]])
        return ValidatedCalibration(fit_calibration([scores], is_target), trials._replace(values=llrs))

    @cached_property
    def _held_out_scores(self) -> Floats:
        """[recordings, recordings]: each pair as if it were two calls of a case."""
        # Coordinates within the vectors' span give the same scores, from far fewer dimensions.
        vectors = np.transpose(np.linalg.qr(self.vectors.T.astype(np.float64), mode="r"))
        scores = np.empty((len(vectors), len(vectors)))
        for held_out, tested in self._folds(self.speakers[:, None], self.speakers):
            is_call = held_out[self.speakers]
            others = ReferencePopulation(vectors[~is_call], self.speakers[~is_call])
            scores[tested] = others.score_pairs(vectors[is_call])[tested[np.ix_(is_call, is_call)]]
        return scores

    def _folds(self, test_speakers: Ints, model_speakers: Ints) -> Iterator[tuple[Bools, Bools]]:
        """For each pair of groups of speakers: who is in them, and which trials lie between them."""
        group_of = np.argsort(np.argsort(-np.bincount(self.speakers), kind="stable")) % MAX_VALIDATION_GROUPS
        groups = group_of[test_speakers], group_of[model_speakers]
        low, high = np.minimum(*groups), np.maximum(*groups)
        for pair in itertools.combinations_with_replacement(range(group_of.max() + 1), 2):
            if (between := (low == pair[0]) & (high == pair[1])).any():
                yield np.isin(group_of, pair), between


def _trials(scores: Floats, speakers: Ints, recordings: int) -> Trials:
    """Each pair once; or each recording against each speaker who has that many others."""
    if recordings == 1:
        tests, models = np.triu_indices(len(scores), 1)
        return Trials(scores[tests, models], speakers[tests], speakers[models])
    columns = []
    for speaker in np.unique(speakers):
        members = np.flatnonzero(speakers == speaker)
        tests = np.flatnonzero(recordings <= len(members) - (speakers == speaker))
        # The speaker's recordings form a ring. A test meets those after some place: its own, if it has one.
        places = np.where(speakers[tests] == speaker, np.searchsorted(members, tests), tests)
        models = members[(places[:, None] + np.arange(1, recordings + 1)) % len(members)]
        means = scores[tests[:, None], models].mean(axis=1)
        columns.append((means, speakers[tests], np.full(len(tests), speaker)))
    return Trials(*map(np.concatenate, zip(*columns, strict=True)))
