"""The diarisation error rate, as NIST's md-eval and pyannote.metrics define it.

Speakers are paired one to one so that they share the most time. At each instant, a reference speaker is then
right, confused with another or missed, and a hypothesised speaker too many is a false alarm.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twosec.arrays import Bools, Floats


class DiarisationErrors(NamedTuple):
    """Seconds. Two people who speak at once count twice."""

    speech: float
    missed: float
    false_alarm: float
    confusion: float

    @property
    def wrong(self) -> float:
        return self.missed + self.false_alarm + self.confusion


def diarisation_errors(
    reference: Sequence[ArrayLike], hypothesis: Sequence[ArrayLike], collar: float, skip_overlap: bool = False
) -> DiarisationErrors:
    """[turns, 2] seconds for each speaker. `collar` is left out on each side of a reference boundary."""
    from scipy.optimize import linear_sum_assignment

    true_turns, found_turns = (
        [np.reshape(turns, (-1, 2)) for turns in side] for side in (reference, hypothesis)
    )
    collars = np.vstack([np.empty((0, 2)), *true_turns]).reshape(-1, 1) + np.array([-collar, collar])
    edges = np.unique(np.vstack([collars, *true_turns, *found_turns]))
    middles = (edges[:-1] + edges[1:]) / 2
    true, found = (
        np.array([_covers(turns, middles) for turns in side], np.float64).reshape(len(side), len(middles))
        for side in (true_turns, found_turns)
    )
    speaking, guessed = true.sum(axis=0), found.sum(axis=0)
    seconds = np.diff(edges) * ~(_covers(collars, middles) | (skip_overlap & (speaking > 1)))
    shared = (true * seconds) @ found.T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return DiarisationErrors(
        speech=float(speaking @ seconds),
        missed=float(np.maximum(speaking - guessed, 0) @ seconds),
        false_alarm=float(np.maximum(guessed - speaking, 0) @ seconds),
        confusion=max(float(np.minimum(speaking, guessed) @ seconds - right), 0.0),
    )


def _covers(spans: Floats, times: Floats) -> Bools:
    starts, ends = np.sort(spans, axis=0).T
    return np.asarray(np.searchsorted(starts, times) > np.searchsorted(ends, times))
