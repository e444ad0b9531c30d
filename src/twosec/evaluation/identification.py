"""Identification: how each test's true speaker ranks among all the enrolled models."""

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

    target: Floats  # the score of the true speaker; -inf if that speaker isn't enrolled
    best_nontarget: Floats  # the best of the other scores
    ahead: Ints  # how many other scores are above `target`
    tied: Ints  # and how many equal it
    target_model: Ints
    top_model: Ints

    @classmethod
    def of(cls, scores: Floats, is_target: Bools) -> "Ranking":
        """From [models, tests]."""
        target = scores.max(axis=0, where=is_target, initial=-np.inf)
        best_nontarget = scores.max(axis=0, where=~is_target, initial=-np.inf)
        ahead, tied = (scores > target).sum(axis=0), ((scores == target) & ~is_target).sum(axis=0)
        return cls(target, best_nontarget, ahead, tied, is_target.argmax(axis=0), scores.argmax(axis=0))

    @property
    def enrolled(self) -> Bools:
        return np.isfinite(self.target)

    def subset(self, tests: Bools) -> "Ranking":
        return Ranking(**{name: values[tests] for name, values in vars(self).items()})

    def in_top(self, k: int = 1) -> Floats:
        """1 where the true speaker is among the best k. A tie earns the chance that a coin would give."""
        return np.clip((k - self.ahead) / (self.tied + 1), 0, 1) * self.enrolled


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
    non-enrolled speaker, with the target models taken away, and is a false alarm if a non-target passes.
    """
    known, correct = ranking.enrolled, ranking.target > ranking.best_nontarget
    accuracy = resampled_mean(correct[known], speakers[known], weights)
    if not correct.any():
        return {"open_set_eer": 1 - accuracy, "open_set_accuracy": accuracy}
    has_nontarget = np.isfinite(ranking.best_nontarget)
    scores = np.append(ranking.target[correct], ranking.best_nontarget[has_nontarget])
    is_correct = np.arange(len(scores)) < np.count_nonzero(correct)
    hulls, _ = resampled_hulls(
        scores, is_correct, np.append(speakers[correct], speakers[has_nontarget]), weights
    )
    rejected, p_fa = hulls.error_rates()
    failed = 1 - accuracy[:, None] * (1 - rejected)
    # With no test identified correctly, the two rates meet only at the curve's start.
    gap = np.where(accuracy[:, None] > 0, failed - p_fa, rejected - p_fa)
    return {
        "open_set_eer": value_at_crossing(failed, gap),
        "open_set_accuracy": 1 - value_at_crossing(failed, false_alarms - p_fa),
    }
