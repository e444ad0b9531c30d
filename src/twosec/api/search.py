"""Looking for one enrolled speaker: among the voices of a recording, or through many recordings."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from twosec.api.candidates import score_enrolled
from twosec.api.clips import Clip
from twosec.api.database import Database
from twosec.api.decisions import MIN_MATCH_THRESHOLD
from twosec.api.model import Model
from twosec.api.results import Candidate, Comparison, Finding, Recording
from twosec.api.screened import Screened, screen_voices
from twosec.evaluation.ratio_bounds import held_within
from twosec.jobs.local import cores
from twosec.models.background import batches

PASSAGES_PER_BLOCK = 8

Scored = tuple[Recording, Candidate | None]


def verify_voices(database: Database, model: Model, name: str, clip: Clip, given: float | None) -> Comparison:
    scored = list(_score(database, model, name, screen_voices(clip, model.diariser)))
    threshold = _threshold(model, scored, given)
    best, *others = findings = _findings(scored, threshold, possible_from=threshold)
    if best.log10_lr is None or best.band is None:
        return Comparison([finding.recording for finding in findings], "cannot tell")
    comparison = Comparison.of([best.recording], best.log10_lr, best.band, threshold)
    return replace(comparison, voices=findings) if others else comparison


def search_passages(
    database: Database, model: Model, name: str, passages: Iterable[Screened], given: float | None
) -> tuple[list[Finding], float]:
    """Best first, and the threshold of a match."""
    scored = list(_score(database, model, name, passages))
    threshold = _threshold(model, scored, given)
    return _findings(scored, threshold, possible_from=MIN_MATCH_THRESHOLD), threshold


def _score(database: Database, model: Model, name: str, tests: Iterable[Screened]) -> Iterator[Scored]:
    with ThreadPoolExecutor(cores()) as threads:
        for block in batches(map(model.checked, tests), PASSAGES_PER_BLOCK):
            if len(block) > 1:
                model.prepare_features(block, threads)
            for test, candidates in zip(block, score_enrolled(database, model, block, name), strict=True):
                yield test.recording, next(iter(candidates), None)


def _threshold(model: Model, scored: Sequence[Scored], given: float | None) -> float:
    """At most one stranger in N reaches a true ratio of N, so N voices call for that.

    A model's ratios are squeezed under its bound. The threshold is squeezed alike, so that it goes on rising
    however much is searched, and can still be met.
    """
    if given is not None:
        return float(given)
    candidates = [candidate for _, candidate in scored if candidate]
    greatest = math.log(10) * model.greatest_log10_lr(candidates)
    squeezed = held_within(np.log(max(len(candidates), 1)), -math.inf, greatest)
    return max(float(squeezed) / math.log(10), MIN_MATCH_THRESHOLD)


def _findings(scored: Iterable[Scored], threshold: float, possible_from: float) -> list[Finding]:
    """Best first."""
    findings = []
    for recording, candidate in sorted(scored, key=lambda pair: -pair[1].log10_lr if pair[1] else math.inf):
        if candidate is None:
            findings.append(Finding(recording, "cannot tell"))
        elif candidate.log10_lr >= threshold:
            findings.append(Finding(recording, "match", candidate.log10_lr, candidate.band))
        elif candidate.log10_lr >= possible_from:
            findings.append(Finding(recording, "possible", candidate.log10_lr, candidate.band))
        else:
            findings.append(Finding(recording, "no match", candidate.log10_lr, candidate.band))
    return findings
