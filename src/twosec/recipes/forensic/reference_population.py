"""Likelihood ratios from a reference population: other speakers, in the conditions of the case's recordings.

Its trials, each scored and calibrated without its two speakers, say what a score means, how good the ratios
are and how large they may be.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.evaluation.detection import cllr
from twosec.evaluation.ratio_bounds import supported_bounds
from twosec.recipes.forensic.scoring import Scorer, Vectors

MIN_CALIBRATION_SPEAKERS = 10
"""With two recordings or more each."""
MAX_VALIDATION_GROUPS = 20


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

    def tempered(self, power: float) -> "ValidatedCalibration":
        """With every ratio raised to this power, those of the validation too."""
        trials = self.validation._replace(values=power * self.validation.values)
        return ValidatedCalibration(Calibration(power * self.fitted.weights), trials)

    def unbounded(self, scores: Floats) -> Floats:
        return self.fitted.apply([scores])

    def bounded(self, llrs: Floats) -> Floats:
        return np.asarray(llrs.clip(*self.bounds))


@dataclass(frozen=True, eq=False)
class ReferencePopulation:
    sides: Sequence[Vectors]
    """The stand-ins for the model side and the test side, or one set for both. Each is one piece."""

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.sides)

    def scorer_without(self, speakers: Sequence[int] | Ints) -> Scorer:
        return Scorer([side[~np.isin(side.speakers, speakers)] for side in self.sides])

    @cached_property
    def other_recordings(self) -> Ints:
        """For each speaker with a test, the most other recordings that can stand against it; rising."""
        models, tests = self.sides[0], self.sides[-1]
        counts = self._is_target_pair(models, tests).sum(axis=0)
        return np.sort([counts[tests.speakers == name].max() for name in np.unique(tests.speakers)]).astype(
            int
        )

    @property
    def max_recordings(self) -> int:
        """The most recordings of a candidate that it can calibrate for; 0 if it is too small for any."""
        counts = self.other_recordings
        return int(counts[-MIN_CALIBRATION_SPEAKERS]) if len(counts) >= MIN_CALIBRATION_SPEAKERS else 0

    def calibrate(self, recordings: int = 1) -> ValidatedCalibration:
        """For the mean score of a recording against that many of a candidate's, at most `max_recordings`."""
        trials = self.trials(recordings)
        scores, is_target, llrs = trials.values, trials.is_target, np.empty(len(trials.values))
        for held_out, tested in self._folds(trials.test_speakers, trials.model_speakers):
            training = ~(np.isin(trials.test_speakers, held_out) | np.isin(trials.model_speakers, held_out))
            llrs[tested] = fit_calibration([scores[training]], is_target[training]).apply([scores[tested]])
        return ValidatedCalibration(fit_calibration([scores], is_target), trials._replace(values=llrs))

    def trials(self, recordings: int) -> Trials:
        """Each pair once; or each test against each speaker who has that many other recordings."""
        scores, models, tests = self._held_out_scores, self.sides[0], self.sides[-1]
        is_other = models.recordings[:, None] != tests.recordings
        if recordings == 1:
            rows, columns = np.nonzero(np.triu(is_other) if len(self.sides) == 1 else is_other)
            return Trials(scores[rows, columns], tests.speakers[columns], models.speakers[rows])
        by_speaker = []
        for speaker in np.unique(models.speakers):
            members = np.flatnonzero(models.speakers == speaker)
            usable = is_other[members]
            columns = np.flatnonzero(usable.sum(axis=0) >= recordings)
            # The recordings form a ring. A test meets those after some place: its own, if it has one.
            places = np.where(usable[:, columns].all(axis=0), columns, usable[:, columns].argmin(axis=0))
            rows = members[(places[:, None] + np.arange(1, recordings + 1)) % len(members)]
            means = scores[rows, columns[:, None]].mean(axis=1)
            by_speaker.append((means, tests.speakers[columns], np.full(len(columns), speaker)))
        return Trials(*map(np.concatenate, zip(*by_speaker, strict=True)))

    @staticmethod
    def _is_target_pair(models: Vectors, tests: Vectors) -> Bools:
        is_other = models.recordings[:, None] != tests.recordings
        return np.asarray(is_other & (models.speakers[:, None] == tests.speakers))

    @cached_property
    def _held_out_scores(self) -> Floats:
        """[models, tests]: each pair as if it were of a case."""
        compact = ReferencePopulation(_within_their_span(self.sides))
        models, tests = compact.sides[0], compact.sides[-1]
        scores = np.empty((len(models.speakers), len(tests.speakers)))
        for held_out, tested in self._folds(models.speakers[:, None], tests.speakers):
            rows, columns = np.isin(models.speakers, held_out), np.isin(tests.speakers, held_out)
            fold = compact.scorer_without(held_out).score(models[rows], tests[columns])
            scores[tested] = fold[tested[np.ix_(rows, columns)]]
        return scores

    def _folds(self, first: Ints, second: Ints) -> Iterator[tuple[Ints, Bools]]:
        """For each pair of groups of speakers: who is in them, and which trials lie between them."""
        counts = np.bincount(np.concatenate([side.speakers for side in self.sides]))
        group_of = np.argsort(np.argsort(-counts, kind="stable")) % MAX_VALIDATION_GROUPS
        low, high = (
            np.minimum(group_of[first], group_of[second]),
            np.maximum(group_of[first], group_of[second]),
        )
        for pair in itertools.combinations_with_replacement(range(group_of.max() + 1), 2):
            if (between := (low == pair[0]) & (high == pair[1])).any():
                yield np.flatnonzero(np.isin(group_of, pair)), between


def _within_their_span(sides: Sequence[Vectors]) -> list[Vectors]:
    """Those coordinates give the same scores, from far fewer dimensions."""
    ends = np.cumsum([len(side.speakers) for side in sides])[:-1]
    by_system = {
        name: np.split(
            np.transpose(np.linalg.qr(np.vstack([side.by_system[name] for side in sides]).T, "r")), ends
        )
        for name in sides[0].by_system
    }
    return [
        Vectors({name: parts[place] for name, parts in by_system.items()}, side.recordings, side.speakers)
        for place, side in enumerate(sides)
    ]
