"""Likelihood ratios from a reference population: other speakers, recorded as the case's calls were.

A recording is a vector. The population shows how one speaker's vectors differ from call to call, and those
directions are played down. It is the cohort of S-norm. And its own trials, each scored and calibrated
without its two speakers, say what a score means, how good the ratios are and how large they may be.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.evaluation.detection import cllr
from twosec.evaluation.normalisation import impostor_moments, z_norm
from twosec.evaluation.ratio_bounds import supported_bounds

LEAST_SPEAKERS = 10
"""To calibrate, with two recordings or more each."""
LEAST_COHORT = 5
MOST_GROUPS = 20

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
class Scale:
    """From a score to a natural-log likelihood ratio."""

    calibration: Calibration
    validation: Trials
    """Their ratios, not yet bounded."""

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return supported_bounds(self.validation.values, self.validation.is_target)

    @property
    def is_useful(self) -> bool:
        rises, (lower, upper) = self.calibration.weights[1, 0] > 0, self.bounds
        return bool(
            rises and lower < 0 < upper and cllr(self.validation.values, self.validation.is_target) < 1
        )

    def unbounded(self, scores: Floats) -> Floats:
        return self.calibration.apply([scores])

    def bounded(self, llrs: Floats) -> Floats:
        return np.asarray(llrs.clip(*self.bounds))


@dataclass(frozen=True, eq=False)
class Population:
    vectors: Floats
    """[recordings, dim], of unit length."""
    speakers: Ints
    """[recordings], numbered from 0."""

    @property
    def most_recordings(self) -> int:
        """The most recordings of a candidate that it can calibrate for; 0 if it is too small for any."""
        counts = np.sort(np.bincount(self.speakers))
        return int(counts[-LEAST_SPEAKERS]) - 1 if len(counts) >= LEAST_SPEAKERS else 0

    def score(self, vectors: Floats) -> Floats:
        """Other speakers' [n, dim] to [n, n]. A score depends on its pair and the population alone."""
        both = np.vstack([self.vectors, vectors]).astype(np.float64)
        return _adapted_scores(both @ both.T, self.speakers)

    def scale(self, recordings: int = 1) -> Scale:
        """For the mean score of a recording against that many of a candidate's, at most `most_recordings`."""
        trials = _trials(self._held_out_scores, self.speakers, recordings)
        scores, is_target, llrs = trials.values, trials.is_target, np.empty(len(trials.values))
        for out, own in self._folds(trials.test_speakers, trials.model_speakers):
            rest = ~(out[trials.test_speakers] | out[trials.model_speakers])
            llrs[own] = fit_calibration([scores[rest]], is_target[rest]).apply([scores[own]])
        return Scale(fit_calibration([scores], is_target), trials._replace(values=llrs))

    @cached_property
    def _held_out_scores(self) -> Floats:
        """[recordings, recordings]: each pair as if it were two calls of a case."""
        vectors = self.vectors.astype(np.float64)
        products, scores = vectors @ vectors.T, np.empty((len(vectors), len(vectors)))
        for out, own in self._folds(self.speakers[:, None], self.speakers):
            rest, held = np.flatnonzero(~out[self.speakers]), np.flatnonzero(out[self.speakers])
            order = np.concatenate([rest, held])
            adapted = _adapted_scores(products[np.ix_(order, order)], self.speakers[rest])
            scores[own] = adapted[own[np.ix_(held, held)]]
        return scores

    def _folds(self, one: Ints, other: Ints) -> Iterator[tuple[Bools, Bools]]:
        """For each pair of groups of speakers: who is in them, and which trials lie between them."""
        group_of = np.argsort(np.argsort(-np.bincount(self.speakers), kind="stable")) % MOST_GROUPS
        low, high = np.minimum(group_of[one], group_of[other]), np.maximum(group_of[one], group_of[other])
        for pair in itertools.combinations_with_replacement(range(group_of.max() + 1), 2):
            if (own := (low == pair[0]) & (high == pair[1])).any():
                yield np.isin(group_of, pair), own


def _adapted_scores(products: Floats, speakers: Ints) -> Floats:
    """Dot products among a population's vectors and then some others, to the scores among those others.

    Within-class covariance normalisation works on the products, as vectors are far fewer than dimensions.
    """
    size = len(speakers)
    if len(np.unique(speakers)) < LEAST_COHORT:
        return products[size:, size:]
    products = products - products[:size].mean(axis=0)
    products -= products[:, :size].mean(axis=1, keepdims=True)
    same = speakers[:, None] == speakers
    about_speaker = np.eye(size) - same / same.sum(axis=1)
    with_deviations = products[:, :size] @ about_speaker
    scatter = about_speaker @ with_deviations[:size] + HALF_WEIGHT_SCATTER * np.eye(size)
    products -= with_deviations @ np.linalg.solve(scatter, with_deviations.T)
    lengths = np.sqrt(products.diagonal().clip(1e-12))
    cosines = products[size:] / lengths[size:, None] / lengths
    scores = z_norm(cosines[:, size:], impostor_moments(cosines[:, :size]))
    return np.asarray((scores + scores.T) / 2)


def _trials(scores: Floats, speakers: Ints, recordings: int) -> Trials:
    """Each pair once; or each recording against each speaker who has that many others."""
    if recordings == 1:
        tests, models = np.triu_indices(len(scores), 1)
        return Trials(scores[tests, models], speakers[tests], speakers[models])
    columns = []
    for speaker in np.unique(speakers):
        own = np.flatnonzero(speakers == speaker)
        tests = np.flatnonzero(recordings <= len(own) - (speakers == speaker))
        # The speaker's recordings form a ring. A test meets those after some place: its own, if it has one.
        places = np.where(speakers[tests] == speaker, np.searchsorted(own, tests), tests)
        models = own[(places[:, None] + np.arange(1, recordings + 1)) % len(own)]
        means = scores[tests[:, None], models].mean(axis=1)
        columns.append((means, speakers[tests], np.full(len(tests), speaker)))
    return Trials(*map(np.concatenate, zip(*columns, strict=True)))
