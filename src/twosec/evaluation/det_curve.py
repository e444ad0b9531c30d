"""A DET curve with a 95 % band from resampling speakers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.detection import det_points, tail_heavy_ranks
from twosec.evaluation.intervals import Estimate
from twosec.evaluation.verification import miss_rate_replicates

CURVE_POINTS = 300
BAND_POINTS = 40


@dataclass(frozen=True)
class DetCurve:
    """Each array is [points], by rising threshold. Rates are fractions."""

    p_fa: Floats
    p_miss: Floats
    low: Floats
    """The interval of the miss rate at that false-alarm rate. It is NaN between the band's points."""
    high: Floats
    targets: int
    nontargets: int

    @classmethod
    def of(
        cls, scores: Floats, is_target: Bools, model_speakers: Ints, test_speakers: Ints, weights: Floats
    ) -> Self:
        """The arrays before `weights` are [trials]."""
        p_miss, p_fa = det_points(scores, is_target, CURVE_POINTS)
        targets, nontargets = int(is_target.sum()), int((~is_target).sum())
        # Of the points that share a false-alarm rate, the first has the fewest misses.
        wanted = tail_heavy_ranks(nontargets, BAND_POINTS) / nontargets
        banded = np.unique(np.searchsorted(-p_fa, -wanted - 0.5 / nontargets))
        replicates = miss_rate_replicates(
            scores, is_target, model_speakers, test_speakers, weights, p_fa[banded]
        )
        replicates[0] = p_miss[banded]
        speakers = len(np.unique(test_speakers[is_target]))
        low, high = np.full((2, len(p_fa)), np.nan)
        _, low[banded], high[banded] = np.transpose([Estimate.of(rate, speakers) for rate in replicates.T])
        return cls(p_fa, p_miss, low, high, targets, nontargets)
