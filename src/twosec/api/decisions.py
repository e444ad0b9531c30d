"""From likelihood ratios to decisions.

A ratio depends on its two sides alone. But where everyone shares a microphone or a room, all ratios are
too high. That shows in the ratios of the rivals, and the default thresholds rise with them.
"""

import math
from collections.abc import Sequence

import numpy as np

from twosec.api.results import Candidate, Identification, Recording
from twosec.arrays import Floats, Ints
from twosec.errors import UserError
from twosec.evaluation.linking import Tree

ODDS = 3
"""A match needs these odds against a stranger, who beforehand is as likely as all the candidates together."""
LEAST_MATCH = 1.0

USUAL_RIVAL = {"wideband": -1.5, "telephone": -0.4}
"""In the calibration population, three in four wrong speakers stay under this log10 ratio."""
RIVAL_WEIGHT = 1.5
"""The closest stranger gains more from a shared microphone than the usual one does."""

LINK_THRESHOLDS = (0.25, 4.0)
USUAL_UNLINKED = -1.0


def check_threshold(given: float | None) -> None:
    if given is not None and not math.isfinite(given):
        raise UserError(f"a threshold is a finite log10 likelihood ratio, not {given}")


def match_threshold(given: float | None, candidates: int = 1, rivals: Sequence[Candidate] = ()) -> float:
    """The least log10 ratio of a match. With more candidates, chance gives higher ones."""
    if given is not None:
        return float(given)
    inflation = _inflation([one.log10_lr - USUAL_RIVAL[one.band] for one in rivals])
    return max(math.log10(ODDS * candidates), LEAST_MATCH) + RIVAL_WEIGHT * inflation


def identification(
    recording: Recording, candidates: Sequence[Candidate], given: float | None, top: int | None
) -> Identification:
    if recording.problem:
        return Identification(recording, "cannot tell", None, None, [])
    best, *rivals = ranking = sorted(candidates, key=lambda one: (-one.log10_lr, one.name))
    threshold = match_threshold(given, len(ranking), rivals)
    if best.log10_lr >= threshold:
        return Identification(recording, "match", best.name, threshold, ranking[:top])
    return Identification(recording, "unknown", None, threshold, ranking[:top])


def groups(ratios: Floats, given: float | None) -> tuple[Ints, float]:
    """Each recording's group from log10 ratios [n, n], and the threshold that made them."""
    tree, (least, most) = Tree.grow(ratios), LINK_THRESHOLDS
    threshold = least if given is None else float(given)
    while True:
        numbers = tree.clusters(threshold)
        # The likeliest rivals hide inside the groups, so those outside count double.
        raised = min(least + 2 * _inflation(ratios[numbers[:, None] != numbers] - USUAL_UNLINKED), most)
        if given is not None or raised <= threshold:
            return numbers, threshold
        threshold = raised


def _inflation(excesses: Sequence[float] | Floats) -> float:
    """The upper quartile of how far rivals pass the usual ratio."""
    return max(float(np.sort(excesses)[3 * (len(excesses) - 1) // 4]), 0.0) if len(excesses) else 0.0
