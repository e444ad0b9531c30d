"""Identification: how each test's own speaker ranks among all the enrolled models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.evaluation.detection import value_at_crossing
from twosec.evaluation.intervals import resampled_mean
from twosec.evaluation.verification import resampled_hulls


@dataclass(frozen=True)
class Ranking:
    """Each field is [tests]. A speaker with several models is judged by the best of them."""

    own: Floats  # the score of the test's own speaker; -inf for a stranger, who isn't enrolled
    rival: Floats  # the best of the other scores
    ahead: Ints  # how many other scores are above `own`
    level: Ints  # and how many equal it
    own_model: Ints
    top_model: Ints

    @classmethod
    def of(cls, scores: Floats, is_target: Bools) -> "Ranking":
        """From [models, tests]."""
        own = scores.max(axis=0, where=is_target, initial=-np.inf)
        rival = scores.max(axis=0, where=~is_target, initial=-np.inf)
        ahead, level = (scores > own).sum(axis=0), ((scores == own) & ~is_target).sum(axis=0)
        return cls(own, rival, ahead, level, is_target.argmax(axis=0), scores.argmax(axis=0))

    @property
    def enrolled(self) -> Bools:
        return np.isfinite(self.own)

    def subset(self, tests: Bools) -> "Ranking":
        return Ranking(**{name: values[tests] for name, values in vars(self).items()})

    def in_top(self, k: int = 1) -> Floats:
        """1 where the own speaker is among the best k. A tie earns the chance that a coin would give."""
        return np.clip((k - self.ahead) / (self.level + 1), 0, 1) * self.enrolled


def closed_set_replicates(
    ranking: Ranking, speakers: Ints, weights: Floats, top: Sequence[int] = ()
) -> dict[str, Floats]:
    """Replicates of accuracy and of each topK_accuracy, over the tests of enrolled speakers."""
    ranks = {"accuracy": 1} | {f"top{k}_accuracy": k for k in top if k > 1}
    known = ranking.enrolled
    return {
        name: resampled_mean(ranking.in_top(k)[known], speakers[known], weights) for name, k in ranks.items()
    }


def open_set_replicates(
    ranking: Ranking, speakers: Ints, weights: Floats, false_alarms: float
) -> dict[str, Floats]:
    """Replicates of open_set_eer, and of open_set_accuracy at a rate of `false_alarms`.

    A test succeeds if its speaker alone comes first and passes the threshold. Every test also plays a
    stranger, with its own speaker's models taken away, and raises a false alarm if a rival passes.
    """
    known, named = ranking.enrolled, ranking.own > ranking.rival
    accuracy = resampled_mean(named[known], speakers[known], weights)
    if not named.any():
        return {"open_set_eer": 1 - accuracy, "open_set_accuracy": accuracy}
    challenged = np.isfinite(ranking.rival)
    scores = np.append(ranking.own[named], ranking.rival[challenged])
    is_named = np.arange(len(scores)) < np.count_nonzero(named)
    hulls, _ = resampled_hulls(scores, is_named, np.append(speakers[named], speakers[challenged]), weights)
    rejected, p_fa = hulls.error_rates()
    failed = 1 - accuracy[:, None] * (1 - rejected)
    # With no test named rightly, the two rates meet only at the curve's start.
    gap = np.where(accuracy[:, None] > 0, failed - p_fa, rejected - p_fa)
    return {
        "open_set_eer": value_at_crossing(failed, gap),
        "open_set_accuracy": 1 - value_at_crossing(failed, false_alarms - p_fa),
    }
