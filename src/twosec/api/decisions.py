"""From likelihood ratios to decisions.

A ratio depends on its two sides alone. But where everyone shares a microphone or a room, all ratios are
too high. That shows in the ratios of the other candidates, and the default thresholds rise with them.
"""

import math
from collections.abc import Sequence

import numpy as np

from twosec.api.results import Candidate, Identification, Recording
from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.evaluation.linking import Tree

ODDS = 3
"""A match needs these odds against a stranger, who beforehand is as likely as all the candidates together."""
MIN_MATCH_THRESHOLD = 1.0

USUAL_NONTARGET = {"wideband": -1.5, "telephone": -0.4}
"""In the calibration population, three in four wrong speakers stay under this log10 ratio."""
NONTARGET_WEIGHT = 1.5
"""The closest stranger gains more from a shared microphone than the usual one does."""

MIN_LINK_THRESHOLD, MAX_LINK_THRESHOLD = 0.25, 4.0
USUAL_UNLINKED = -1.0


def check_threshold(given: float | None) -> None:
    if given is not None and not math.isfinite(given):
        raise UserError(f"a threshold is a finite log10 likelihood ratio, not {given}")


def match_threshold(given: float | None, candidates: int = 1, nontargets: Sequence[Candidate] = ()) -> float:
    """The least log10 ratio of a match. With more candidates, chance gives higher ones."""
    if given is not None:
        return float(given)
    inflation = _inflation([candidate.log10_lr - USUAL_NONTARGET[candidate.band] for candidate in nontargets])
    return max(math.log10(ODDS * candidates), MIN_MATCH_THRESHOLD) + NONTARGET_WEIGHT * inflation


def identification(
    recording: Recording, candidates: Sequence[Candidate], given: float | None, top: int | None
) -> Identification:
    if recording.problem:
        return Identification(recording, "cannot tell", None, None, [])
    best, *nontargets = ranking = sorted(
        candidates, key=lambda candidate: (-candidate.log10_lr, candidate.name)
    )
    threshold = match_threshold(given, len(ranking), nontargets)
    if best.log10_lr >= threshold:
        return Identification(recording, "match", best.name, threshold, ranking[:top])
    return Identification(recording, "unknown", None, threshold, ranking[:top])


def link_threshold(tree: Tree, ratios: Floats) -> float:
    """The default for log10 ratios [n, n]. It rises with the ratios between the clusters that it makes."""
    threshold = MIN_LINK_THRESHOLD
    while True:
        labels = tree.clusters(threshold)
        # The highest nontarget ratios hide inside the clusters, so those outside count double.
        inflation = _inflation(ratios[labels[:, None] != labels] - USUAL_UNLINKED)
        raised = min(MIN_LINK_THRESHOLD + 2 * inflation, MAX_LINK_THRESHOLD)
        if raised <= threshold:
            return threshold
        threshold = raised


def _inflation(excesses: Sequence[float] | Floats) -> float:
    """The upper quartile of how far nontargets pass the usual ratio."""
    return max(float(np.sort(excesses)[3 * (len(excesses) - 1) // 4]), 0.0) if len(excesses) else 0.0
