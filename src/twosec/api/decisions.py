"""From likelihood ratios to decisions."""

import math
from collections.abc import Sequence

from twosec.api.results import Candidate, Identification, Recording
from twosec.errors import UserError

ODDS = 3
"""A match needs these odds against a stranger, who beforehand is as likely as all the candidates together."""
MIN_MATCH_THRESHOLD = 1.0
HEADROOM = 0.4
"""Ratios only approach a model's greatest, so however many are enrolled, a match needs this much less."""


def check_threshold(given: float | None) -> None:
    if given is not None and not math.isfinite(given):
        raise UserError(f"a threshold is a finite log10 likelihood ratio, not {given}")


def match_threshold(given: float | None, candidates: int = 1, greatest: float = math.inf) -> float:
    """The least log10 ratio of a match. With more candidates, chance gives higher ones."""
    if given is not None:
        return float(given)
    return max(min(math.log10(ODDS * candidates), greatest - HEADROOM), MIN_MATCH_THRESHOLD)


def identification(
    recording: Recording,
    candidates: Sequence[Candidate],
    given: float | None,
    top: int | None,
    greatest: float = math.inf,
) -> Identification:
    """`greatest` is the bound on the model's log10 ratios."""
    if recording.problem:
        return Identification(recording, "cannot tell", None, None, [])
    best, *_ = ranking = sorted(candidates, key=lambda candidate: (-candidate.log10_lr, candidate.name))
    threshold = match_threshold(given, len(ranking), greatest)
    if best.log10_lr >= threshold:
        return Identification(recording, "match", best.name, threshold, ranking[:top])
    return Identification(recording, "unknown", None, threshold, ranking[:top])
