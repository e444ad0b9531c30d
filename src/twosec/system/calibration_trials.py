"""Calibrating an expert on the trials within each stored block, by back ends that never met its speakers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Labels
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.evaluation.conditions import ConditionSpace
from twosec.evaluation.ratio_bounds import supported_bounds
from twosec.evaluation.session_cohort import Harshness
from twosec.evaluation.shared_text import TextSpace, text_slope, without_shared_text
from twosec.jobs.pool import Jobs
from twosec.system.calibration_sessions import CLEAN_EVERY, Side
from twosec.system.conf import CalibrationSettings
from twosec.system.expert import Expert
from twosec.system.extraction import side_of
from twosec.system.ratios import ConditionAware, Sides, length_quality, weighed_scores
from twosec.system.stored_features import StoredFeatures

# People who share a line or a room are mostly alike in other ways too, and whoever is mistaken for a speaker
# sounds like them. Were the less alike half to count in full, being of one sex would pass for evidence.
UNLIKE_STRANGER_WEIGHT = 0.05
# So that a model trained on a dozen speakers can still give a match, if its trials bear that out.
BOUND_OF_FEW_SPEAKERS = 32
# Even a system whose ratios say nothing must keep its scores in order.
NARROWEST_BOUND = 2


class ScoredBlock(NamedTuple):
    models: list[Side]
    tests: list[Side]
    model_sides: Sides
    test_sides: Sides
    scores: list[Floats]
    """Each [models, tests]."""

    def same(self, field: str) -> Bools:
        """[models, tests]: whether the two sides agree in this field."""
        models, tests = ([getattr(side, field) for side in sides] for sides in (self.models, self.tests))
        return np.asarray(np.equal.outer(np.array(models), np.array(tests)))

    @property
    def is_trial(self) -> Bools:
        return ~(self.same("speaker") & self.same("session"))

    @property
    def speaker_pairs(self) -> Labels:
        """[models, tests]: a name for each pair of speakers, in either order."""
        return np.array([[" ".join(sorted((a.speaker, b.speaker))) for b in self.tests] for a in self.models])


@dataclass(frozen=True, eq=False)
class Trials:
    """Those of all the blocks, in a row."""

    blocks: list[ScoredBlock]

    def each(self, measure: Callable[[ScoredBlock], Labels]) -> Labels:
        """[trials], from what broadcasts to a block's [models, tests]."""
        return self.several(lambda block: [measure(block)])[0]

    def several(self, measures: Callable[[ScoredBlock], Sequence[Labels]]) -> list[Labels]:
        by_block = (
            [np.broadcast_to(values, is_trial.shape)[is_trial] for values in measures(block)]
            for block, is_trial in ((block, block.is_trial) for block in self.blocks)
        )
        return [np.concatenate(values) for values in zip(*by_block, strict=True)]

    @cached_property
    def is_target(self) -> Bools:
        return self.each(lambda block: block.same("speaker"))

    @cached_property
    def scores(self) -> list[Floats]:
        return self.several(lambda block: block.scores)

    def fit_spaces(self) -> tuple[ConditionSpace, TextSpace, Harshness | None]:
        measured = (sides for block in self.blocks for sides in (block.model_sides, block.test_sides))
        conditions, texts, harsh_shares = map(np.concatenate, zip(*measured, strict=True))
        sides = [side for block in self.blocks for side in (*block.models, *block.tests)]
        numbers, speakers = np.array([side.condition for side in sides]), {side.speaker for side in sides}
        space = ConditionSpace.fit(conditions, numbers, numbers % CLEAN_EVERY == 0, len(speakers))
        return space, TextSpace.fit(texts), Harshness.fit(harsh_shares)


def calibrated(
    expert: Expert, folds: Sequence[Expert], blocks: Sequence[list[Side]], stored: StoredFeatures, jobs: Jobs
) -> Expert:
    """`expert` with the calibration that its `folds` call for. They take the blocks in turn."""
    parts = jobs.map(_score_blocks, jobs.split(blocks), "trials", folds=list(folds), stored=stored)
    trials = Trials([block for part in parts for block in part])
    if not trials.blocks or trials.is_target.all() or not trials.is_target.any():
        raise UserError(
            "the held-out speakers have too little speech for calibration trials; "
            "shorten --calibration.test-seconds, or set --calibration.speakers=0"
        )
    if expert.settings.shared.calibration.simulates:
        calibration, conditions = _fit_over_conditions(trials, expert.settings.shared.calibration)
        return replace(expert, calibration=calibration, conditions=conditions)
    lengths = trials.several(lambda block: length_quality(block.test_sides, expert.settings))
    calibration = fit_calibration(trials.scores, trials.is_target, lengths, scale_by_quality=True)
    return replace(expert, calibration=calibration)


def _fit_over_conditions(trials: Trials, settings: CalibrationSettings) -> tuple[Calibration, ConditionAware]:
    (space, texts, harshness), is_target = trials.fit_spaces(), trials.is_target

    def measures(block: ScoredBlock) -> list[Floats]:
        conditions = block.model_sides.conditions, block.test_sides.conditions, settings.clean_only
        similarity = texts.similarity(block.model_sides.texts, block.test_sides.texts)
        return [similarity, space.familiarity(*conditions), *space.qualities(*conditions)]

    similarities, familiarity, *qualities = trials.several(measures)
    speakers, conditions = trials.several(
        lambda block: [block.speaker_pairs, np.array([side.condition for side in block.tests])]
    )
    same_condition = trials.each(lambda block: block.same("condition"))
    strangers = same_condition & ~is_target
    of_strangers = [values[strangers] for values in (similarities, conditions, familiarity)]
    slopes = np.array([text_slope(values[strangers], *of_strangers) for values in trials.scores])
    slopes *= settings.shared_text
    scores = [
        without_shared_text(values, similarities, slope)
        for values, slope in zip(trials.scores, slopes, strict=True)
    ]
    weights = _trial_weights(np.mean(scores, axis=0), is_target, same_condition, speakers, familiarity)
    calibration = fit_calibration(scores, is_target, qualities, scale_by_quality=True, trial_weights=weights)
    llrs = familiarity * calibration.apply(scores, qualities)
    bounds = _bounds(llrs, is_target, len(np.unique(speakers[~is_target])))
    return calibration, ConditionAware(space, texts, slopes, bounds, harshness)


def _bounds(llrs: Floats, is_target: Bools, stranger_pairs: int) -> Floats:
    """Trials of the same two people are far from independent, so the people limit the ratios too."""
    signs, widest = np.array([-1, 1]), max(2 * stranger_pairs, BOUND_OF_FEW_SPEAKERS)
    return np.asarray(
        signs * (signs * supported_bounds(llrs, is_target)).clip(*np.log([NARROWEST_BOUND, widest]))
    )


def _trial_weights(
    scores: Floats, is_target: Bools, same_condition: Bools, pairs: Labels, familiarity: Floats
) -> Floats:
    """Trials within a condition weigh as much as those across two, and like strangers more than unlike."""
    _, pair_of = np.unique(pairs, return_inverse=True)
    likeness = (np.bincount(pair_of, scores) / np.bincount(pair_of))[pair_of]
    is_unlike = same_condition & ~is_target & (likeness < np.median(likeness[~is_target]))
    weights = familiarity * np.where(is_unlike, UNLIKE_STRANGER_WEIGHT, 1.0)
    kinds = 2 * is_target + same_condition
    return np.asarray(weights / np.bincount(kinds, weights)[kinds])


def _score_blocks(
    blocks: Sequence[list[Side]], folds: Sequence[Expert], stored: StoredFeatures
) -> list[ScoredBlock]:
    scored = []
    for sides in blocks:
        expert, raw_models = folds[sides[0].block % len(folds)], {}
        for side in (side for side in sides if side.use == "enroll"):
            with suppress(UnusableAudio):  # too little speech for a model: calibration does without
                raw_models[side] = expert.raw_model(stored.of(str(side)))
        tests = {side: stored.of(str(side))[0] for side in sides if side.use == "test"}
        if raw_models and tests:
            pooled = expert.pool_scores(expert.with_moments([*raw_models.values()]), [*tests.values()])
            model_sides = Sides.of([model[-1] for model in raw_models.values()], pooled.model_shares)
            test_sides = Sides.of([side_of([test]) for test in tests.values()], pooled.test_shares)
            scores = weighed_scores(pooled.scores, expert.settings)
            scored.append(ScoredBlock([*raw_models], [*tests], model_sides, test_sides, scores))
    return scored
