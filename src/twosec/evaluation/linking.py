"""Which recordings share a speaker: the scores of all their pairs, and clusters of any number of speakers.

`twosec link` and egs/forensic both go through `score_all_pairs` and then `cluster_recordings`.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.errors import UserError

TESTS_PER_BLOCK = 32

Test = TypeVar("Test")


@dataclass(frozen=True, eq=False)
class PairScorer(Generic[Test]):
    """One system's speaker models of the recordings that it can take, and how it scores them."""

    recordings: Sequence[int]
    """Their places among all the recordings."""
    models: Floats
    """[recordings, model size]"""
    score: Callable[[Floats, Sequence[Test]], Floats]
    """Models and tests to [models, tests]."""


def score_all_pairs(scorers: Sequence[PairScorer[Test]], tests: Iterable[Test], count: int) -> Floats:
    """[count, count], symmetric: each recording of a pair is the model once and the test once.

    A pair goes to the first scorer that has both. `tests` is read a block at a time.
    """
    scores, numbered = np.full((count, count), np.nan), enumerate(tests)
    while block := dict(itertools.islice(numbered, TESTS_PER_BLOCK)):
        for scorer in scorers:
            rows = np.asarray(scorer.recordings, np.intp)
            if columns := [place for place in block if place in rows and np.isnan(scores[rows, place]).any()]:
                cells = np.ix_(rows, np.array(columns))
                new = scorer.score(scorer.models, [block[place] for place in columns])
                scores[cells] = np.where(np.isnan(scores[cells]), new, scores[cells])
    for place in range(count):  # in place, as thousands of recordings make a large matrix
        scores[place, place:] = scores[place:, place] = (scores[place, place:] + scores[place:, place]) / 2
    return scores


@dataclass(frozen=True, eq=False)
class Tree:
    """Average linkage: the two groups whose pairs score best on average join first."""

    joined: Ints
    """[recordings - 1, 2]. As in SciPy, the group that step k makes has the number recordings + k."""
    scores: Floats
    """[recordings - 1], falling: the mean score between the two groups."""

    @classmethod
    def grow(cls, scores: Floats, apart: Bools | None = None) -> Self:
        """From [n, n]. A pair's two scores are averaged. Pairs marked `apart` join only at minus infinity."""
        from scipy.cluster.hierarchy import linkage

        if scores.ndim != 2 or not 0 < len(scores) == scores.shape[1]:
            raise UserError("linking needs one recording or more, and a score for every pair of them")
        above = ~np.tri(len(scores), dtype=bool)
        pairs = np.add(scores[above], scores.T[above], dtype=np.float64)
        pairs /= 2
        if not np.isfinite(pairs).all():
            raise UserError("linking needs finite scores")
        if not len(pairs):
            return cls(np.empty((0, 2), np.int64), np.empty(0))
        best, reach = pairs.max(), np.ptp(pairs) + 1
        distances = np.subtract(best, pairs, out=pairs)
        if apart is not None:  # so far that no mean over two groups can hide it
            distances[(apart | apart.T)[above]] = reach * len(scores) ** 2
        del above
        steps = linkage(distances, "average")
        return cls(steps[:, :2].astype(np.int64), np.where(steps[:, 2] > reach, -np.inf, best - steps[:, 2]))

    def clusters(self, threshold: float) -> Ints:
        """[recordings] after the steps that score above this, numbered from 0 as they first appear."""
        count, steps = len(self.scores) + 1, np.count_nonzero(self.scores > threshold)
        roots = np.arange(count + steps)
        for step in reversed(range(steps)):
            roots[self.joined[step]] = roots[count + step]
        _, firsts, numbers = np.unique(roots[:count], return_index=True, return_inverse=True)
        return np.asarray(np.argsort(np.argsort(firsts))[numbers])

    def order(self) -> Ints:
        """The recordings, so that every group stands together."""
        groups = [[place] for place in range(len(self.scores) + 1)]
        for a, b in self.joined:
            groups.append(groups[a] + groups[b])
        return np.array(groups[-1])

    def clearest_cut(self, scores: Floats) -> float:
        """For scores with no scale: the threshold whose clusters have the best silhouette."""
        from sklearn.metrics import silhouette_score

        pairs = (scores + scores.T) / 2
        distances = (pairs[~np.eye(len(pairs), dtype=bool)].max(initial=0) - pairs) * (1 - np.eye(len(pairs)))
        steps = np.unique(self.scores[np.isfinite(self.scores)])
        cuts = list((steps[1:] + steps[:-1]) / 2)
        if len(steps) and np.isinf(self.scores[-1]):  # pairs marked apart leave several clusters even then
            cuts.append(steps[0] - 1)
        return float(
            max(
                cuts,
                key=lambda cut: silhouette_score(distances, self.clusters(cut), metric="precomputed"),
                default=np.inf,
            )
        )


@dataclass(frozen=True, eq=False)
class Clustering:
    tree: Tree
    threshold: float
    """Groups whose pairs score above this on average are one cluster."""

    @property
    def labels(self) -> Ints:
        return self.tree.clusters(self.threshold)


def cluster_recordings(
    scores: Floats, threshold: float | Callable[[Tree, Floats], float], calls: Sequence[str] | None = None
) -> Clustering:
    """From the scores of all pairs, at a threshold or by a rule that finds one, such as `Tree.clearest_cut`.

    `calls` names the call that each recording is a side of. Two sides of one call never share a cluster.
    """
    apart = None if calls is None else np.array(calls)[:, None] == np.array(calls)
    tree = Tree.grow(scores, apart)
    return Clustering(tree, float(threshold(tree, scores) if callable(threshold) else threshold))
