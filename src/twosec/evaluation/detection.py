"""Verification metrics: EER, detection costs, Cllr and the DET curve.

Scores are higher for the same speaker, and a trial is accepted at or above the threshold.
`scores` and `is_target` have any one shape. Rates are fractions, not percentages.
"""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.errors import UserError
from twosec.settings import Settings, option


@dataclass(frozen=True)
class CostSettings(Settings):
    """The application that a detection cost stands for. The defaults are VoxCeleb's."""

    p_target: float = option(0.01, "prior probability of a target trial, for minDCF and actual DCF")
    c_miss: float = option(1.0, "cost of rejecting a target")
    c_fa: float = option(1.0, "cost of accepting a non-target")

    def check(self) -> None:
        if not (0 < self.p_target < 1 and 0 < self.c_miss < np.inf and 0 < self.c_fa < np.inf):
            raise UserError("--p-target must lie between 0 and 1, and --c-miss and --c-fa above 0")

    def prior_odds(self) -> float:
        """The odds of a target once the costs are folded into the prior."""
        return self.p_target * self.c_miss / ((1 - self.p_target) * self.c_fa)

    def normalised_cost(self, p_miss: Floats, p_fa: Floats) -> Floats:
        """The expected cost, where 1 is that of the better fixed answer."""
        odds = self.prior_odds()
        return (odds * p_miss + p_fa) / min(odds, 1.0)


@dataclass(frozen=True)
class RocHull:
    """The convex hull of a ROC, as the share of each class in its segments, lowest scores first."""

    targets: Floats  # [segments], sums to 1
    nontargets: Floats

    @classmethod
    def from_counts(cls, targets: Floats | Ints, nontargets: Floats | Ints) -> "RocHull":
        """Pool a histogram of each class, [cells] by rising score, until the odds only rise."""
        from scipy.optimize import isotonic_regression

        used = targets + nontargets > 0
        hits, others = targets[used] / targets.sum(), nontargets[used] / nontargets.sum()
        starts = isotonic_regression(hits / (hits + others), weights=hits + others).blocks[:-1]
        return cls(np.add.reduceat(hits, starts), np.add.reduceat(others, starts))

    @classmethod
    def from_scores(cls, scores: Floats, is_target: Bools) -> "RocHull":
        targets, nontargets = sorted_classes(scores, is_target)
        # The hull can only turn at a target's score, so nothing finer need be counted.
        edges = np.unique(targets)
        return cls.from_counts(_histogram(targets, edges), _histogram(nontargets, edges))

    def error_rates(self) -> tuple[Floats, Floats]:
        """Miss and false-alarm rates at the corners, [segments + 1], by rising threshold."""
        p_miss = np.append(0.0, np.cumsum(self.targets))
        p_fa = np.append(np.cumsum(self.nontargets[::-1])[::-1], 0.0)
        return p_miss, p_fa

    def eer(self) -> float:
        p_miss, p_fa = self.error_rates()
        return float(np.interp(0.0, p_miss - p_fa, p_miss))

    def min_dcf(self, cost: CostSettings) -> float:
        return float(cost.normalised_cost(*self.error_rates()).min())

    def min_cllr(self) -> float:
        """Cllr in bits after the best order-keeping calibration."""
        shares = np.concatenate([self.targets, self.nontargets])
        totals = np.tile(self.targets + self.nontargets, 2)
        present = shares > 0
        return float(shares[present] @ np.log2(totals[present] / shares[present]) / 2)


def eer(scores: Floats, is_target: Bools) -> float:
    """The equal error rate on the ROC's convex hull: 0.5 when all scores tie, and never more."""
    return RocHull.from_scores(scores, is_target).eer()


def min_dcf(scores: Floats, is_target: Bools, cost: CostSettings) -> float:
    """The normalised detection cost at the best threshold."""
    return RocHull.from_scores(scores, is_target).min_dcf(cost)


def min_cllr(scores: Floats, is_target: Bools) -> float:
    return RocHull.from_scores(scores, is_target).min_cllr()


def actual_dcf(llrs: Floats, is_target: Bools, cost: CostSettings) -> float:
    """The normalised detection cost of natural-log likelihood ratios at Bayes's threshold."""
    check_trials(llrs, is_target)
    wrong = bayes_errors(llrs, is_target, cost)
    return float(cost.normalised_cost(wrong[is_target].mean(), wrong[~is_target].mean()))


def cllr(llrs: Floats, is_target: Bools) -> float:
    """The cost of natural-log likelihood ratios in bits: 1 for a system that always says 0."""
    check_trials(llrs, is_target)
    bits = log_loss(llrs, is_target)
    return float(bits[is_target].mean() + bits[~is_target].mean()) / 2


def bayes_errors(llrs: Floats, is_target: Bools, cost: CostSettings) -> Bools:
    """Which trials Bayes's threshold decides wrongly."""
    return np.asarray((llrs >= -np.log(cost.prior_odds())) != is_target)


def log_loss(llrs: Floats, is_target: Bools) -> Floats:
    """Each trial's term of Cllr, in bits."""
    nats: Floats = np.logaddexp(0.0, np.where(is_target, -llrs, llrs), dtype=np.float64)
    nats /= np.log(2)
    return nats


def det_points(scores: Floats, is_target: Bools, most: int = 1000) -> tuple[Floats, Floats]:
    """Miss and false-alarm rates by rising threshold, at up to `most` scores of each class.

    The scores kept are dense in the tails, which a DET plot magnifies.
    """
    targets, nontargets = sorted_classes(scores, is_target)
    kept = [ordered[tail_heavy_ranks(len(ordered), most)] for ordered in (targets, nontargets)]
    thresholds = np.unique(np.concatenate([*kept, [np.inf]]))
    p_miss = np.searchsorted(targets, thresholds) / len(targets)
    return p_miss, 1 - np.searchsorted(nontargets, thresholds) / len(nontargets)


def tail_heavy_ranks(count: int, most: int) -> Ints:
    """Up to `most` of 0 ... count-1, both ends included, evenly spaced in log odds."""
    if count <= most:
        return np.arange(count)
    odds = np.geomspace(1 / (2 * count), 2 * count, most)
    return np.unique((count * odds / (1 + odds)).astype(np.int64))


def sorted_classes(scores: Floats, is_target: Bools) -> tuple[Floats, Floats]:
    """The target and the non-target scores, each in rising order."""
    check_trials(scores, is_target)
    targets, nontargets = scores[is_target], scores[~is_target]
    targets.sort()
    nontargets.sort()
    return targets, nontargets


def check_trials(scores: Floats, is_target: Bools) -> None:
    if is_target.dtype != bool:
        raise TypeError(f"is_target must be boolean, not {is_target.dtype}")
    if is_target.all() or not is_target.any():
        absent = "non-target" if is_target.any() else "target"
        raise UserError(
            f"none of the {is_target.size} trials is a {absent}, and verification needs both "
            "kinds; check the trials' labels, or that models and tests use the same speaker ids"
        )
    if not np.isfinite(scores).all():
        raise UserError(f"{np.count_nonzero(~np.isfinite(scores))} scores are NaN or infinite")


def _histogram(ordered: Floats, edges: Floats) -> Ints:
    """Counts below the first edge, then from each edge up to the next: [edges + 1]."""
    return np.diff(np.searchsorted(ordered, edges), prepend=0, append=len(ordered))
