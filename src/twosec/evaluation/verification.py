"""The verification metrics under resampling of speakers, at the cost of one pass over the trials.

A target trial counts as often as its speaker is drawn. A non-target has two speakers, drawn a and b
times, and counts a + b - 1 times. That is the product a b less its interaction term, which would
only overstate the variance, and it lets each speaker's trials be summed once, before any resampling.
"""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.detection import (
    CostSettings,
    RocHull,
    bayes_errors,
    log_loss,
    sorted_classes,
    tail_heavy_ranks,
)
from twosec.evaluation.intervals import ROUNDING, ratio

# Resampled curves are drawn through this many thresholds, besides the corners of the true hull.
THRESHOLDS = 400


def verification_replicates(
    scores: Floats,
    is_target: Bools,
    model_speakers: Ints,
    test_speakers: Ints,
    weights: Floats,
    cost: CostSettings,
) -> dict[str, Floats]:
    """Replicates of eer, min_dcf, actual_dcf, cllr and min_cllr. The arrays before `weights` are [trials]."""
    classes = _classes(is_target, model_speakers, test_speakers, weights)
    hulls, defined = _hulls(scores, is_target, classes)
    wrong, bits = bayes_errors(scores, is_target, cost), log_loss(scores, is_target)
    p_miss, p_fa = (kind.mean(wrong) for kind in classes)
    figures = {
        "eer": hulls.eer(),
        "min_dcf": hulls.min_dcf(cost),
        "actual_dcf": cost.normalised_cost(p_miss, p_fa),
        "cllr": np.mean([kind.mean(bits) for kind in classes], axis=0),
        "min_cllr": hulls.min_cllr(),
    }
    return {metric: np.where(defined, replicates, np.nan) for metric, replicates in figures.items()}


def error_rate_replicates(
    wrong: Bools, is_target: Bools, model_speakers: Ints, test_speakers: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """Replicates of the miss and false-alarm rates, given which trials were decided wrongly."""
    targets, nontargets = _classes(is_target, model_speakers, test_speakers, weights)
    return targets.mean(wrong), nontargets.mean(wrong)


def miss_rate_replicates(
    scores: Floats, is_target: Bools, model_speakers: Ints, test_speakers: Ints, weights: Floats, p_fa: Floats
) -> Floats:
    """[replicates, len(p_fa)]: the lowest miss rate that has no more false alarms than each of `p_fa`."""
    edges = _thresholds(scores, is_target)
    classes = _classes(is_target, model_speakers, test_speakers, weights)
    misses, rejections = (kind.shares_below(scores, edges) for kind in classes)
    places = np.transpose([(rejections < 1 - rate - ROUNDING).sum(axis=1) for rate in p_fa])
    return np.where(np.isnan(rejections[:, :1]), np.nan, np.take_along_axis(misses, places, axis=1))


def kaldi_eer_replicates(
    scores: Floats, is_target: Bools, model_speakers: Ints, test_speakers: Ints, weights: Floats
) -> Floats:
    """The EER of Kaldi's compute-eer: the lowest miss rate that the false-alarm rate doesn't exceed."""
    targets, nontargets = sorted_classes(scores, is_target)
    p_fa = 1 - np.searchsorted(nontargets, targets) / len(nontargets)
    crossing = np.count_nonzero(np.searchsorted(targets, targets) / len(targets) < p_fa - ROUNDING)
    # The resamples cross near the same threshold, so the curve is drawn finely there.
    near = np.geomspace(1 / 4, 4, THRESHOLDS) * (crossing + 1)
    ranks = np.hstack([crossing, near.astype(np.int64), tail_heavy_ranks(len(targets), THRESHOLDS)])
    edges = np.unique(targets.take(ranks, mode="clip"))
    classes = _classes(is_target, model_speakers, test_speakers, weights)
    misses, rejections = (kind.shares_below(scores, edges) for kind in classes)
    first = np.argmax(misses + rejections >= 1 - ROUNDING, axis=1)
    return np.where(np.isnan(rejections[:, 0]), np.nan, misses[np.arange(len(misses)), first])


def resampled_hulls(
    scores: Floats, is_target: Bools, speakers: Ints, weights: Floats
) -> tuple[RocHull, Bools]:
    """The hull in each resample of trials that have one speaker each, and whether it has both classes."""
    return _hulls(scores, is_target, [_Class(rows, [speakers], weights) for rows in (is_target, ~is_target)])


class _Class:
    """The targets or the non-targets, with their one or two speakers."""

    def __init__(self, rows: Bools, speakers: Sequence[Ints], weights: Floats) -> None:
        self.rows = rows
        self.speakers = [column[rows] for column in speakers]
        # With two speakers, (a - 1/2) + (b - 1/2) is the trial's weight.
        self.weights = weights - (len(speakers) - 1) / 2
        self.count = self._sums(0, 1)[:, 0]

    def mean(self, terms: Floats | Bools) -> Floats:
        return np.maximum(ratio(self._sums(0, 1, terms[self.rows])[:, 0], self.count), 0)

    def histogram(self, scores: Floats, edges: Floats) -> Floats:
        """[replicates, edges + 1]"""
        counts = self._sums(np.searchsorted(edges, scores[self.rows], "right"), len(edges) + 1)
        # A weight can be -1, so the count at or above a threshold is made to fall, and stop at zero.
        accepted = np.minimum.accumulate(counts[:, ::-1].cumsum(axis=1)[:, ::-1], axis=1).clip(min=0)
        return np.asarray(-np.diff(accepted, axis=1, append=0))

    def shares_below(self, scores: Floats, edges: Floats) -> Floats:
        """[replicates, edges + 1]: below each edge, and then 1."""
        counts = self.histogram(scores, edges)
        return ratio(counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True))

    def _sums(self, cells: Ints | int, num_cells: int, terms: Floats | Bools | None = None) -> Floats:
        size = self.weights.shape[1] * num_cells
        by_speaker = sum(np.bincount(column * num_cells + cells, terms, size) for column in self.speakers)
        return np.asarray(self.weights @ np.reshape(by_speaker, (-1, num_cells)))


def _classes(is_target: Bools, model_speakers: Ints, test_speakers: Ints, weights: Floats) -> list[_Class]:
    return [
        _Class(is_target, [test_speakers], weights),
        _Class(~is_target, [test_speakers, model_speakers], weights),
    ]


def _hulls(scores: Floats, is_target: Bools, classes: Sequence[_Class]) -> tuple[RocHull, Bools]:
    edges = _thresholds(scores, is_target)
    defined = (classes[0].count > 0) & (classes[1].count > 0)
    targets, nontargets = (np.where(defined[:, None], kind.histogram(scores, edges), 1) for kind in classes)
    return RocHull.from_counts(targets, nontargets), defined


def _thresholds(scores: Floats, is_target: Bools) -> Floats:
    """Target scores among which are all the hull's corners, so that the figures themselves are exact."""
    p_miss, _ = RocHull.from_scores(scores, is_target).error_rates()
    targets = np.sort(scores[is_target])
    corners = np.rint(np.unique(p_miss) * len(targets)).astype(np.int64)
    return np.unique(
        targets.take(np.append(corners, tail_heavy_ranks(len(targets), THRESHOLDS)), mode="clip")
    )
