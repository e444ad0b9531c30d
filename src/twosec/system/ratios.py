"""From an expert's scores to natural-log likelihood ratios that claim no more than calibration showed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.evaluation.calibration import Calibration
from twosec.evaluation.conditions import ConditionSpace
from twosec.evaluation.ratio_bounds import held_within
from twosec.system.conf import SystemSettings

RANKING_SLOPE = 1e-3


@dataclass(frozen=True, eq=False)
class ConditionAware:
    """What a calibration over simulated conditions has besides its weights."""

    space: ConditionSpace
    bounds: Floats
    """The least and greatest ratios that its trials support."""

    def tempered(self, llrs: Floats, model_sides: Floats, test_sides: Floats, clean_only: bool) -> Floats:
        """[models, tests] within the bounds, and the nearer to 0 the more unusual either side is."""
        return held_within(llrs, *self.bounds) * self.space.familiarity(model_sides, test_sides, clean_only)


def fused(scores: Sequence[Floats], settings: SystemSettings) -> Floats:
    """The parts' scores, averaged by their weights."""
    weights = [part.weight for part in settings.parts]
    return scores[0] if len(scores) == 1 else np.asarray(np.average(scores, axis=0, weights=weights))


def evidence(
    pool_scores: list[Floats],
    model_sides: Floats,
    test_sides: Floats,
    settings: SystemSettings,
    space: ConditionSpace | None,
) -> tuple[list[Floats], list[Floats]]:
    """The scores and quality measures that calibration weighs. With no `space`, only the test's length."""
    calibration, lengths = settings.shared.calibration, settings.shared.calibration.test_seconds
    scores = pool_scores if calibration.fusion == "fitted" else [fused(pool_scores, settings)]
    if space:
        return scores, space.qualities(model_sides, test_sides, calibration.clean_only)
    return scores, [np.log(test_sides[:, 0].clip(min(lengths), max(lengths)))] if len(lengths) > 1 else []


def rising_only(calibration: Calibration, scores: list[Floats], qualities: list[Floats]) -> Floats:
    """Where the calibration says that a higher score is worse, the ratio is all but 1, and only ranks."""
    llrs = calibration.apply(scores, qualities)
    rises = calibration.apply([score + 1 for score in scores], qualities) > llrs
    return np.where(rises, llrs, RANKING_SLOPE * np.mean(scores, axis=0))
