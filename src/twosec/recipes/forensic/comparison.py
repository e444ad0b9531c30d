"""Comparing a case's recordings with each other, and the questioned one with each candidate.

`compare_case` is never given the truth. `rank_candidates` may be, but only to know which calls to average.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats, Ints, Labels
from twosec.errors import UserError
from twosec.evaluation.calibration import Calibration
from twosec.evaluation.linking import Clustering, Tree, cluster_recordings
from twosec.io.archive import Archive
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.text import NOTES, write_lines
from twosec.recipes.forensic.case import CALL, QUESTIONED, REFERENCE, Case
from twosec.recipes.forensic.reference_population import (
    MIN_CALIBRATION_SPEAKERS,
    ReferencePopulation,
    Trials,
    ValidatedCalibration,
)

LN_10 = math.log(10)
CALIBRATIONS, COMPARISON = "calibrations.npz", "comparison.npz"

# More calls of a candidate than this add little, and are treated as this many.
MAX_CALLS = 4
# Most pairs of calls are of two speakers, so even odds would join too many.
LINKING_RATIO = 2.5


def calibrate_case(case: Case, vectors: Archive, folder: Path) -> str:
    """Write a calibration for each number of a candidate's calls that the reference can stand for."""
    population, notes = _population(case, vectors), []
    counts = range(1, min(population.max_recordings, MAX_CALLS) + 1)
    calibrations = list(
        itertools.takewhile(lambda calibration: calibration.is_useful, map(population.calibrate, counts))
    )
    arrays = {
        f"{name}{count}": array
        for count, calibration in enumerate(calibrations, 1)
        for name, array in {"weights": calibration.fitted.weights, **calibration.validation._asdict()}.items()
    }
    save_arrays(folder / CALIBRATIONS, "calibrations", 1, {"count": len(calibrations), **arrays})
    if not calibrations:
        usable = np.count_nonzero(np.bincount(population.speakers) > 1)
        reason = "in validation, the reference speakers could not be told apart"
        if not counts:
            reason = (
                f"they need {MIN_CALIBRATION_SPEAKERS} reference speakers with two recordings, not {usable}"
            )
        notes.append(f"There are rankings and no likelihood ratios: {reason}.")
    write_lines(folder / NOTES, notes)
    if not calibrations:
        return f"no likelihood ratios: {reason}"
    lower, upper = np.divide(calibrations[0].bounds, LN_10)
    return f"{population.speakers.max() + 1} speakers support log10 ratios from {lower:.2f} to {upper:.2f}"


def read_calibrations(folder: Path) -> list[ValidatedCalibration]:
    """For one call of a candidate, for two, and so on. None where there are no likelihood ratios."""
    arrays = load_arrays(folder / CALIBRATIONS, "calibrations", 1)
    return [
        ValidatedCalibration(
            Calibration(arrays[f"weights{n}"]), Trials(*(arrays[f"{name}{n}"] for name in Trials._fields))
        )
        for n in range(1, int(arrays["count"]) + 1)
    ]


@dataclass(frozen=True, eq=False)
class Comparison:
    calls: list[str]
    """By name."""
    scores: Floats
    """[calls, calls]"""
    questioned: Floats
    """[0 or 1, calls]"""
    reported: Floats
    """[calls, calls], as in pairs.csv: bounded log10 ratios, or else the scores."""
    clustering: Clustering
    """In the unit of `reported`, but not bounded."""

    @property
    def clusters(self) -> Ints:
        return self.clustering.labels + 1

    def pairs(self) -> list[tuple[str, str, float]]:
        """The most alike first."""
        first, second = np.triu_indices(len(self.calls), 1)
        order = np.argsort(-self.scores[first, second], kind="stable")
        places = zip(first[order], second[order], strict=True)
        return [(self.calls[a], self.calls[b], float(self.reported[a, b])) for a, b in places]

    def candidates(self, truth: Mapping[str, str]) -> Labels:
        """Each call's speaker, which is empty if unknown; or with no truth, its cluster."""
        return np.array([truth.get(call, "") for call in self.calls] if truth else self.clusters, str)

    def save(self, folder: Path) -> None:
        arrays = vars(self).copy()
        clustering = arrays.pop("clustering")
        arrays |= {
            "joined": clustering.tree.joined,
            "tree": clustering.tree.scores,
            "threshold": clustering.threshold,
        }
        save_arrays(folder / COMPARISON, "comparison", 1, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder / COMPARISON, "comparison", 1)
        scores, questioned, reported = (arrays[name] for name in ("scores", "questioned", "reported"))
        clustering = Clustering(Tree(arrays["joined"], arrays["tree"]), float(arrays["threshold"]))
        return cls(arrays["calls"].tolist(), scores, questioned, reported, clustering)


def compare_case(case: Case, vectors: Archive, calibrations: list[ValidatedCalibration]) -> Comparison:
    calls, questioned = ([key for key in case.having(role) if key in vectors] for role in (CALL, QUESTIONED))
    if not calls or len(calls + questioned) < 2:
        raise UserError("fewer than two of the case's recordings can be used; the earlier stages say why")
    for key in set(case.having(QUESTIONED)) - set(questioned):
        raise UserError(f"the questioned recording {case.name(key)} can't be used: {vectors.skipped[key]}")
    calls.sort(key=case.name)
    both = _population(case, vectors).score_pairs(np.vstack([vectors[key] for key in calls + questioned]))
    scores, against = both[: len(calls), : len(calls)], both[len(calls) :, : len(calls)]
    source_of = {utterance.id: utterance.source for utterance in case.data.utterances}
    files = [source_of[key] for key in calls]
    if calibrations:
        llrs = calibrations[0].unbounded(scores)
        reported = calibrations[0].bounded(llrs) / LN_10
        clustering = cluster_recordings(llrs / LN_10, math.log10(LINKING_RATIO), files)
    else:
        reported, clustering = scores, cluster_recordings(scores, Tree.clearest_cut, files)
    return Comparison([*map(case.name, calls)], scores, against, reported, clustering)


def rank_candidates(
    comparison: Comparison, calibrations: list[ValidatedCalibration], truth: Mapping[str, str]
) -> list[tuple[str, float]]:
    """The truth's speakers, or else the clusters, best first, with a bounded log10 ratio or else a score."""
    candidates, ranked = comparison.candidates(truth), []
    for questioned, candidate in itertools.product(comparison.questioned, sorted(set(candidates) - {""})):
        scores = questioned[candidates == candidate]
        reported = value = scores.mean()
        if calibrations:
            calibration = calibrations[min(len(scores), len(calibrations)) - 1]
            value = calibration.unbounded(value) / LN_10
            # Every candidate has the same bounds, so that those beyond them keep their order.
            reported = np.clip(value, *common_bounds(calibrations))
        ranked.append((value, str(candidate), float(reported)))
    return [(candidate, reported) for _, candidate, reported in sorted(ranked, key=lambda row: -row[0])]


def common_bounds(calibrations: list[ValidatedCalibration]) -> tuple[float, float]:
    """The log10 ratios that every calibration supports."""
    lower, upper = zip(*(calibration.bounds for calibration in calibrations), strict=True)
    return max(lower) / LN_10, min(upper) / LN_10


def value_column(calibrations: list[ValidatedCalibration]) -> str:
    return "log10_lr" if calibrations else "score"


def _population(case: Case, vectors: Archive) -> ReferencePopulation:
    keys = [key for key in case.having(REFERENCE) if key in vectors]
    _, speakers = np.unique([*map(case.reference_speaker, keys)], return_inverse=True)
    no_rows = vectors[next(iter(vectors))][:0]
    return ReferencePopulation(np.vstack([no_rows, *(vectors[key] for key in keys)]), speakers)
