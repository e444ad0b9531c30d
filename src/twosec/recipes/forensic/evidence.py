"""The weight of each questioned recording: against the known speaker, or each candidate of the calls."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.io.formats.results import read_csv, write_csv
from twosec.recipes.forensic.case import KNOWN, QUESTIONED, Case
from twosec.recipes.forensic.comparison import Comparison, write_values
from twosec.recipes.forensic.pairings import Pairing
from twosec.recipes.forensic.validation import LN_10, Validation

EVIDENCE = "evidence.csv"


class Evidence(NamedTuple):
    questioned: str
    candidate: str
    refusal: str
    pairing: int
    """Its place among the validations."""
    calibration: int
    """The number of recordings that its calibration is for; 0 if it has no ratio."""
    score: float
    log10_lr: float
    """Bounded, or NaN."""
    rank_value: float
    """The log10 ratio before bounding, so that candidates beyond a bound keep their order; or the score."""


def weigh_known(case: Case, pairings: Sequence[Pairing], validations: Sequence[Validation]) -> list[Evidence]:
    """For each questioned recording, in the order of their names."""
    weighed = []
    for number, (pairing, validation) in enumerate(zip(pairings, validations, strict=True)):
        known, questioned = (side.case for side in pairing.sides)
        scores = pairing.population.scorer.score(known.vectors, questioned.vectors)
        refusals = {case.name(key): validation.refusals.get(key, "") for key in known.keys}
        for key, column in zip(questioned.keys, scores.T, strict=True):
            weighed.append(_weigh(case, key, KNOWN, column, refusals, validation)._replace(pairing=number))
    return sorted(weighed)


def rank_candidates(
    case: Case, comparison: Comparison, validation: Validation, truth: Mapping[str, str]
) -> list[Evidence]:
    """For each of the truth's speakers, or else each cluster, best first."""
    candidates, weighed = comparison.candidates(truth), []
    for key, scores in zip(case.having(QUESTIONED), comparison.questioned, strict=True):
        for candidate in sorted(set(candidates.tolist()) - {""}):
            calls = np.flatnonzero(candidates == candidate)
            refusals = {comparison.calls[call]: comparison.refusals[call] for call in calls}
            weighed.append(_weigh(case, key, candidate, scores[calls], refusals, validation))
    return sorted(weighed, key=lambda evidence: (not evidence.calibration, -evidence.rank_value))


def _weigh(
    case: Case, key: str, candidate: str, scores: Floats, refusals: Mapping[str, str], validation: Validation
) -> Evidence:
    """`scores` and `refusals` are of the candidate's recordings. Those that aren't covered are left out."""
    name, is_covered = case.name(key), np.array([*refusals.values()]) == ""
    refusal = validation.refusals.get(key, "")
    if not refusal and not is_covered.any():
        refusal = "{}: {}".format(*next(iter(refusals.items())))
    if refusal or not validation.calibrations:
        return Evidence(name, candidate, refusal, 0, 0, float(scores.mean()), np.nan, float(scores.mean()))
    score, count = scores[is_covered].mean(), validation.count_for(int(is_covered.sum()))
    value = float(validation.calibrations[count].unbounded(score) / LN_10)
    return Evidence(
        name, candidate, "", 0, count, float(score), float(np.clip(value, *validation.bounds)), value
    )


def write_evidence(weighed: Sequence[Evidence], by: str, has_ratios: bool, folder: Path, table: Path) -> None:
    """All of it for the report, and questioned.csv, whose first column is the field `by`."""
    write_csv(folder / EVIDENCE, Evidence._fields, weighed)
    rows = [((getattr(row, by),), row.log10_lr, row.score, row.refusal) for row in weighed]
    write_values(table, (by,), rows, has_ratios)


def read_evidence(folder: Path) -> list[Evidence]:
    return [
        Evidence(
            name, candidate, refusal, int(pairing), int(count), *(float(text or "nan") for text in values)
        )
        for name, candidate, refusal, pairing, count, *values in map(dict.values, read_csv(folder / EVIDENCE))
    ]


def value_text(evidence: Evidence) -> str:
    """For the terminal."""
    if evidence.calibration:
        return f"log10_lr {evidence.log10_lr:.2f}"
    return f"no ratio, score {evidence.score:.2f}"
