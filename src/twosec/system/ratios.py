"""From an expert's scores to natural-log likelihood ratios that claim no more than calibration showed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Floats
from twosec.evaluation.calibration import Calibration
from twosec.evaluation.conditions import ConditionSpace
from twosec.evaluation.ratio_bounds import held_within
from twosec.evaluation.session_cohort import Harshness
from twosec.evaluation.shared_text import TextSpace, without_shared_text
from twosec.features.spectral.profile import PROFILE_SIZE
from twosec.features.spectral.text_signature import SIGNATURE_SIZE
from twosec.system.conf import SystemSettings

SIDE_SIZE = 1 + PROFILE_SIZE + SIGNATURE_SIZE
RANKING_SLOPE = 1e-3


class Sides(NamedTuple):
    """What calibration knows of some models or tests, a row each."""

    conditions: Floats
    """The seconds of speech, then the spectral profile."""
    texts: Floats
    """The text signature."""
    harsh_shares: Floats
    """Of its closest impostors; 0 with no harsh ones in the cohort."""

    @classmethod
    def of(cls, rows: Sequence[Floats] | Floats, harsh_shares: Floats) -> Self:
        conditions, texts = np.hsplit(np.array(rows, np.float64), [1 + PROFILE_SIZE])
        return cls(conditions, texts, harsh_shares)


@dataclass(frozen=True, eq=False)
class ConditionAware:
    """What a calibration over simulated conditions has besides its weights."""

    space: ConditionSpace
    texts: TextSpace
    text_slopes: Floats
    """One for each score that calibration weighs."""
    bounds: Floats
    """The least and greatest ratios that its trials support."""
    harshness: Harshness | None = None

    def llrs(
        self, calibration: Calibration, scores: list[Floats], models: Sides, tests: Sides, clean_only: bool
    ) -> Floats:
        """[models, tests] within the bounds, and the nearer to 0 the more unusual either side is."""
        similarities = self.texts.similarity(models.texts, tests.texts)
        scores = [
            without_shared_text(values, similarities, slope)
            for values, slope in zip(scores, self.text_slopes, strict=True)
        ]
        conditions = models.conditions, tests.conditions, clean_only
        llrs = _rising_only(calibration, scores, self.space.qualities(*conditions))
        llrs = held_within(llrs, *self.bounds) * self.space.familiarity(*conditions)
        return (
            llrs * self.harshness.familiarity(models.harsh_shares, tests.harsh_shares)
            if self.harshness
            else llrs
        )


def fused(scores: Sequence[Floats], settings: SystemSettings) -> Floats:
    """The parts' scores, averaged by their weights."""
    weights = [part.weight for part in settings.parts]
    return scores[0] if len(scores) == 1 else np.asarray(np.average(scores, axis=0, weights=weights))


def weighed_scores(pool_scores: list[Floats], settings: SystemSettings) -> list[Floats]:
    """Those that calibration weighs: each pool's, or their average."""
    return pool_scores if settings.shared.calibration.fusion == "fitted" else [fused(pool_scores, settings)]


def length_quality(tests: Sides, settings: SystemSettings) -> list[Floats]:
    """All that a calibration with no conditions knows, held within the lengths that it saw."""
    lengths = settings.shared.calibration.test_seconds
    return [np.log(tests.conditions[:, 0].clip(min(lengths), max(lengths)))] if len(lengths) > 1 else []


def _rising_only(calibration: Calibration, scores: list[Floats], qualities: list[Floats]) -> Floats:
    """Where the calibration says that a higher score is worse, the ratio is all but 1, and only ranks."""
    llrs = calibration.apply(scores, qualities)
    rises = calibration.apply([score + 1 for score in scores], qualities) > llrs
    return np.where(rises, llrs, RANKING_SLOPE * np.mean(scores, axis=0))
