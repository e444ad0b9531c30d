"""Calibrating an expert on the trials within each stored block, by back ends that never met its speakers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Labels
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.calibration import fit_calibration
from twosec.evaluation.conditions import ConditionSpace
from twosec.evaluation.ratio_bounds import supported_bounds
from twosec.jobs.pool import Jobs
from twosec.system.calibration_sessions import CLEAN_EVERY, Side
from twosec.system.expert import Expert
from twosec.system.extraction import side_of
from twosec.system.ratios import ConditionAware, evidence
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
    model_sides: Floats
    test_sides: Floats
    scores: Floats
    """[pools, models, tests]"""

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


def calibrated(
    expert: Expert, folds: Sequence[Expert], blocks: Sequence[list[Side]], stored: StoredFeatures, jobs: Jobs
) -> Expert:
    """`expert` with the calibration that its `folds` call for. They take the blocks in turn."""
    parts = jobs.map(_score_blocks, jobs.split(blocks), "trials", folds=list(folds), stored=stored)
    scored = [block for part in parts for block in part]

    def joined(by_block: Sequence[Floats | Bools]) -> Floats:
        pairs = zip(by_block, scored, strict=True)
        return np.hstack(
            [[], *(np.broadcast_to(values, b.is_trial.shape)[b.is_trial] for values, b in pairs)]
        )

    is_target, same_condition = (
        joined([b.same(name) for b in scored]) > 0 for name in ("speaker", "condition")
    )
    if is_target.all() or not is_target.any():
        raise UserError(
            "the held-out speakers have too little speech for calibration trials; "
            "shorten --calibration.test-seconds, or set --calibration.speakers=0"
        )
    space = _fit_space(scored) if expert.settings.shared.calibration.simulates else None
    terms = [evidence(list(b.scores), b.model_sides, b.test_sides, expert.settings, space) for b in scored]
    scores, qualities = ([*map(joined, zip(*kind, strict=True))] for kind in zip(*terms, strict=True))
    if not space:
        return replace(
            expert, calibration=fit_calibration(scores, is_target, qualities, scale_by_quality=True)
        )
    pairs = np.hstack([block.speaker_pairs[block.is_trial] for block in scored])
    clean_only = expert.settings.shared.calibration.clean_only
    familiarity = joined([space.familiarity(b.model_sides, b.test_sides, clean_only) for b in scored])
    weights = _trial_weights(np.mean(scores, axis=0), is_target, same_condition, pairs, familiarity)
    calibration = fit_calibration(scores, is_target, qualities, scale_by_quality=True, trial_weights=weights)
    llrs = familiarity * calibration.apply(scores, qualities)
    bounds = _bounds(llrs, is_target, len(np.unique(pairs[~is_target])))
    return replace(expert, calibration=calibration, conditions=ConditionAware(space, bounds))


def _fit_space(scored: Sequence[ScoredBlock]) -> ConditionSpace:
    sides = np.vstack([sides for block in scored for sides in (block.model_sides, block.test_sides)])
    conditions = np.array([side.condition for block in scored for side in (*block.models, *block.tests)])
    speakers = {side.speaker for block in scored for side in block.tests}
    return ConditionSpace.fit(sides, conditions, conditions % CLEAN_EVERY == 0, len(speakers))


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
            scores = expert.pool_scores(expert.with_moments([*raw_models.values()]), [*tests.values()])
            model_sides = np.stack([model[-1] for model in raw_models.values()])
            test_sides = np.stack([side_of([test]) for test in tests.values()])
            scored.append(ScoredBlock([*raw_models], [*tests], model_sides, test_sides, np.stack(scores)))
    return scored
