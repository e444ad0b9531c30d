"""Adaptive S-norm against single sessions, each in one condition, some of them harsh.

A vocoder, a hall or a disguise moves every voice the same way, to where ordinary voices lie too. So nothing
marks such a recording as new, and strangers in it score as one speaker does. But its closest impostors are
the sessions that went through the like, which both raises the bar for its scores and gives it away.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.evaluation.normalisation import closest_impostors, impostor_moments

# Of the harsh shares in calibration, where no side is harsh. From there to twice that, ratios fade.
USUAL_PERCENTILE = 90
# A faded ratio still ranks.
LEAST_FAMILIARITY = 0.1


@dataclass(frozen=True, eq=False)
class SessionCohort:
    is_harsh: Bools
    """[cohort]"""
    top: int
    """How many count as the closest."""
    least_moments: Floats
    """[2 * pools]: the floor under each pool's mean and deviation."""

    def moments(self, pools: Sequence[Floats]) -> Floats:
        """From each pool's scores [n, cohort], its mean and deviation; then the first's harsh share."""
        closest = [closest_impostors(scores, self.top) for scores in pools]
        moments = [
            impostor_moments(np.take_along_axis(*pair, 1)) for pair in zip(pools, closest, strict=True)
        ]
        return np.column_stack(
            [np.hstack(moments).clip(self.least_moments), self.is_harsh[closest[0]].mean(axis=1)]
        )


@dataclass(frozen=True, eq=False)
class Harshness:
    usual_share: float

    @classmethod
    def fit(cls, shares: Floats) -> "Harshness | None":
        usual = float(np.percentile(shares, USUAL_PERCENTILE))
        return cls(usual) if usual else None

    def familiarity(self, model_shares: Floats, test_shares: Floats) -> Floats:
        """[models, tests]: 1 where neither side has more harsh impostors close by than is usual."""
        excess = np.maximum.outer(model_shares, test_shares) / self.usual_share
        return np.asarray((2 - excess).clip(LEAST_FAMILIARITY, 1))
