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
    """The convex hull of a ROC, or of a batch of them, as each class's share of its segments."""

    targets: Floats  # [..., cells] by rising score; a segment fills its first cell and leaves the rest 0
    nontargets: Floats

    @classmethod
    def from_counts(cls, targets: Floats | Ints, nontargets: Floats | Ints) -> "RocHull":
        """Pool the classes' histograms, [..., cells] by rising score, until the odds only rise."""
        from scipy.optimize import isotonic_regression

        hits, others = (counts / counts.sum(axis=-1, keepdims=True) for counts in (targets, nontargets))
        used = np.flatnonzero(hits + others)
        mass = (hits + others).flat[used]
        # Lifting each curve above the one before lets a single regression pool them all.
        lifted = hits.flat[used] / mass + 2 * (used // hits.shape[-1])
        starts = used[isotonic_regression(lifted, weights=mass).blocks[:-1]]
        hull = cls(np.zeros(hits.shape), np.zeros(hits.shape))
        hull.targets.flat[starts] = np.add.reduceat(hits.ravel(), starts)
        hull.nontargets.flat[starts] = np.add.reduceat(others.ravel(), starts)
        return hull

    @classmethod
    def from_scores(cls, scores: Floats, is_target: Bools) -> "RocHull":
        targets, nontargets = sorted_classes(scores, is_target)
        # The hull can only turn at a target's score, so nothing finer need be counted.
        edges = np.unique(targets)
        return cls.from_counts(_histogram(targets, edges), _histogram(nontargets, edges))

    def error_rates(self) -> tuple[Floats, Floats]:
        """Miss and false-alarm rates, [..., cells + 1], by rising threshold."""
        p_miss, rejected = (
            np.insert(s.cumsum(axis=-1), 0, 0, axis=-1) for s in (self.targets, self.nontargets)
        )
        return p_miss, rejected[..., -1:] - rejected

    def eer(self) -> Floats:
        p_miss, p_fa = self.error_rates()
        return value_at_crossing(p_miss, p_miss - p_fa)

    def min_dcf(self, cost: CostSettings) -> Floats:
        return np.asarray(cost.normalised_cost(*self.error_rates()).min(axis=-1))

    def min_cllr(self) -> Floats:
        """Cllr in bits after the best order-keeping calibration."""
        from scipy.special import entr

        nats = entr(self.targets) + entr(self.nontargets) - entr(self.targets + self.nontargets)
        return np.asarray(nats.sum(axis=-1) / np.log(4))


def value_at_crossing(values: Floats, rising: Floats) -> Floats:
    """Interpolate `values` [..., points] where `rising`, which starts below zero, reaches it."""
    after = np.argmax(rising >= 0, axis=-1)[..., None]
    (v0, v1), (r0, r1) = (
        [np.take_along_axis(a, at, -1) for at in (after - 1, after)] for a in (values, rising)
    )
    return np.asarray(v0 + (v1 - v0) * r0 / (r0 - r1))[..., 0]


def eer(scores: Floats, is_target: Bools) -> float:
    """The equal error rate on the ROC's convex hull: 0.5 when all scores tie, and never more."""
    return float(RocHull.from_scores(scores, is_target).eer())


def min_dcf(scores: Floats, is_target: Bools, cost: CostSettings) -> float:
    """The normalised detection cost at the best threshold."""
    return float(RocHull.from_scores(scores, is_target).min_dcf(cost))


def min_cllr(scores: Floats, is_target: Bools) -> float:
    return float(RocHull.from_scores(scores, is_target).min_cllr())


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
