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
from twosec.evaluation.linking import Tree
from twosec.io.archive import Archive
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.text import NOTES, write_lines
from twosec.recipes.forensic.case import CALL, QUESTIONED, REFERENCE, Case
from twosec.recipes.forensic.reference_population import LEAST_SPEAKERS, Population, Scale, Trials

LN_10 = math.log(10)
SCALES, COMPARISON = "scales.npz", "comparison.npz"

# More calls of a candidate than this add little, and are treated as this many.
MOST_CALLS = 4
# Most pairs of calls are of two speakers, so even odds would join too many.
LINKING_RATIO = 2.5


def calibrate_case(case: Case, vectors: Archive, folder: Path) -> str:
    """Write a scale for each number of a candidate's calls that the reference can stand for."""
    population, notes = _population(case, vectors), []
    counts = range(1, min(population.most_recordings, MOST_CALLS) + 1)
    scales = list(itertools.takewhile(lambda scale: scale.is_useful, map(population.scale, counts)))
    arrays = {
        f"{name}{count}": array
        for count, scale in enumerate(scales, 1)
        for name, array in {"weights": scale.calibration.weights, **scale.validation._asdict()}.items()
    }
    save_arrays(folder / SCALES, "scales", 1, {"count": len(scales), **arrays})
    if not scales:
        usable = np.count_nonzero(np.bincount(population.speakers) > 1)
        reason = "in validation, the reference speakers could not be told apart"
        if not counts:
            reason = f"they need {LEAST_SPEAKERS} reference speakers with two recordings, not {usable}"
        notes.append(f"There are rankings and no likelihood ratios: {reason}.")
    write_lines(folder / NOTES, notes)
    if not scales:
        return f"no likelihood ratios: {reason}"
    lower, upper = np.divide(scales[0].bounds, LN_10)
    return f"{population.speakers.max() + 1} speakers support log10 ratios from {lower:.2f} to {upper:.2f}"


def read_scales(folder: Path) -> list[Scale]:
    """For one call of a candidate, for two, and so on. None where there are no likelihood ratios."""
    arrays = load_arrays(folder / SCALES, "scales", 1)
    return [
        Scale(Calibration(arrays[f"weights{n}"]), Trials(*(arrays[f"{name}{n}"] for name in Trials._fields)))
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
    shown: Floats
    """[calls, calls], as in pairs.csv: bounded log10 ratios, or else the scores."""
    tree: Tree
    """On the scale of `shown`, but not bounded."""
    threshold: float

    @property
    def clusters(self) -> Ints:
        return self.tree.clusters(self.threshold) + 1

    def pairs(self) -> list[tuple[str, str, float]]:
        """The most alike first."""
        first, second = np.triu_indices(len(self.calls), 1)
        order = np.argsort(-self.scores[first, second], kind="stable")
        places = zip(first[order], second[order], strict=True)
        return [(self.calls[a], self.calls[b], float(self.shown[a, b])) for a, b in places]

    def owners(self, truth: Mapping[str, str]) -> Labels:
        """Each call's speaker, which is empty if unknown; or with no truth, its cluster."""
        return np.array([truth.get(call, "") for call in self.calls] if truth else self.clusters, str)

    def save(self, folder: Path) -> None:
        arrays = vars(self) | {"joined": self.tree.joined, "tree": self.tree.scores}
        save_arrays(folder / COMPARISON, "comparison", 1, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder / COMPARISON, "comparison", 1)
        scores, questioned, shown = (arrays[name] for name in ("scores", "questioned", "shown"))
        tree = Tree(arrays["joined"], arrays["tree"])
        return cls(arrays["calls"].tolist(), scores, questioned, shown, tree, float(arrays["threshold"]))


def compare_case(case: Case, vectors: Archive, scales: list[Scale]) -> Comparison:
    calls, questioned = ([key for key in case.having(role) if key in vectors] for role in (CALL, QUESTIONED))
    if not calls or len(calls + questioned) < 2:
        raise UserError("fewer than two of the case's recordings can be used; the earlier stages say why")
    calls.sort(key=case.name)
    both = _population(case, vectors).score(np.vstack([vectors[key] for key in calls + questioned]))
    scores, against = both[: len(calls), : len(calls)], both[len(calls) :, : len(calls)]
    source_of = {one.id: one.source for one in case.data.utterances}
    sources = np.array([source_of[key] for key in calls])
    one_call = sources[:, None] == sources
    if scales:
        llrs = scales[0].unbounded(scores)
        shown, tree = scales[0].bounded(llrs) / LN_10, Tree.grow(llrs / LN_10, one_call)
        threshold = math.log10(LINKING_RATIO)
    else:
        shown, tree = scores, Tree.grow(scores, one_call)
        threshold = tree.clearest_cut(scores)
    return Comparison([*map(case.name, calls)], scores, against, shown, tree, threshold)


def rank_candidates(
    comparison: Comparison, scales: list[Scale], truth: Mapping[str, str]
) -> list[tuple[str, float]]:
    """The truth's speakers, or else the clusters, best first, with a bounded log10 ratio or else a score."""
    owners, ranked = comparison.owners(truth), []
    for questioned, candidate in itertools.product(comparison.questioned, sorted(set(owners) - {""})):
        own = questioned[owners == candidate]
        shown = value = own.mean()
        if scales:
            scale = scales[min(len(own), len(scales)) - 1]
            value = scale.unbounded(value) / LN_10
            # Every candidate has the same bounds, so that those beyond them keep their order.
            shown = np.clip(value, *common_bounds(scales))
        ranked.append((value, str(candidate), float(shown)))
    return [(candidate, shown) for _, candidate, shown in sorted(ranked, key=lambda row: -row[0])]


def common_bounds(scales: list[Scale]) -> tuple[float, float]:
    """The log10 ratios that every scale supports."""
    return max(one.bounds[0] for one in scales) / LN_10, min(one.bounds[1] for one in scales) / LN_10


def value_column(scales: list[Scale]) -> str:
    return "log10_lr" if scales else "score"


def _population(case: Case, vectors: Archive) -> Population:
    keys = [key for key in case.having(REFERENCE) if key in vectors]
    _, speakers = np.unique([*map(case.reference_speaker, keys)], return_inverse=True)
    nothing = vectors[next(iter(vectors))][:0]
    return Population(np.vstack([nothing, *(vectors[key] for key in keys)]), speakers)
