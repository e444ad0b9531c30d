"""Looking for one enrolled speaker: among the voices of a recording, or through many recordings."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from twosec.api.candidates import score_own_speech
from twosec.api.clips import Audio, Clip
from twosec.api.database import Database
from twosec.api.decisions import MIN_MATCH_THRESHOLD
from twosec.api.model import Model
from twosec.api.passages import Passages, searched_clips
from twosec.api.results import Candidate, Comparison, Finding, Recording, Search
from twosec.api.screened import Screened, screen_voices
from twosec.evaluation.ratio_bounds import held_within
from twosec.models.background import batches

PASSAGES_PER_BLOCK = 8

Scored = tuple[Recording, Candidate | None]


def verify_voices(database: Database, model: Model, name: str, clip: Clip, given: float | None) -> Comparison:
    scored = list(score_tests(database, model, name, screen_voices(clip, model.diariser)))
    threshold = _threshold(model, scored, given)
    best, *others = findings = _findings(scored, threshold, possible_from=threshold)
    if best.log10_lr is None or best.band is None:
        return Comparison([finding.recording for finding in findings], "cannot tell")
    comparison = Comparison.of([best.recording], best.log10_lr, best.band, threshold)
    return replace(comparison, voices=findings) if others else comparison


def search_clips(
    database: Database, model: Model, name: str, audio: Sequence[Audio], given: float | None, jobs: int | None
) -> Search:
    def search(clip: Clip) -> tuple[list[Scored], list[Recording], float]:
        passages = Passages(clip, model)
        return list(score_tests(database, model, name, passages)), passages.left_out, passages.seconds

    clips, left_out = searched_clips(audio)
    scored, refused, seconds = zip(*model.map(search, clips, "recordings", jobs), strict=True)
    findings, threshold = ranked(model, [*itertools.chain(*scored)], given)
    return Search(name, findings, [*left_out, *itertools.chain(*refused)], threshold, sum(seconds))


def ranked(model: Model, scored: Sequence[Scored], given: float | None) -> tuple[list[Finding], float]:
    """Best first, and the threshold of a match."""
    threshold = _threshold(model, scored, given)
    return _findings(scored, threshold, possible_from=MIN_MATCH_THRESHOLD), threshold


def score_tests(database: Database, model: Model, name: str, tests: Iterable[Screened]) -> Iterator[Scored]:
    for block in batches(map(model.checked, tests), PASSAGES_PER_BLOCK):
        model.prepare_features(block)
        for recording, candidates in score_own_speech(database, model, block, name):
            yield recording, next(iter(candidates), None)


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
