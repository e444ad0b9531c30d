"""From likelihood ratios to decisions."""

import math
from collections.abc import Sequence

from twosec.api.results import Band, Candidate, Comparison, Identification, Recording
from twosec.errors import UserError

ODDS = 10
"""A match needs these odds against a stranger, who beforehand is as likely as all the candidates together."""


def choose_threshold(given: float | None, candidates: int = 1) -> float:
    """The least log10 likelihood ratio of a match. With more candidates, chance gives higher ones."""
    if given is None:
        return math.log10(ODDS * candidates)
    if not math.isfinite(given):
        raise UserError(f"a threshold is a finite log10 likelihood ratio, not {given}")
    return float(given)


def identification(
    recording: Recording, candidates: Sequence[Candidate], threshold: float, top: int | None
) -> Identification:
    if recording.problem:
        return Identification(recording, "cannot tell", None, threshold, [])
    ranking = sorted(candidates, key=lambda one: (-one.log10_lr, one.name))[:top]
    if ranking[0].log10_lr >= threshold:
        return Identification(recording, "match", ranking[0].name, threshold, ranking)
    return Identification(recording, "unknown", None, threshold, ranking)


def comparison(recordings: list[Recording], log10_lr: float, band: Band, threshold: float) -> Comparison:
    return Comparison(recordings, "match" if log10_lr >= threshold else "no match", threshold, log10_lr, band)
