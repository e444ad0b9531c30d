"""Comparing a case's calls with each other and with the questioned one. The truth is never given here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats, Ints, Labels
from twosec.errors import UserError
from twosec.evaluation.linking import Clustering, Tree, cluster_recordings
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.formats.results import write_csv
from twosec.recipes.forensic.case import CALL, QUESTIONED, Case
from twosec.recipes.forensic.pairings import Pairing
from twosec.recipes.forensic.validation import LN_10, Validation

COMPARISON = "comparison.npz"
REFUSAL_COLUMN = "no_ratio_because"

# Most pairs of calls are of two speakers, so even odds would join too many.
LINKING_RATIO = 2.5
NEVER_JOINED = -1e6

ValueRow = tuple[tuple[str, ...], float, float, str]


@dataclass(frozen=True, eq=False)
class Comparison:
    calls: list[str]
    """By name."""
    refusals: list[str]
    """For each call: why it gets no ratio, or nothing."""
    scores: Floats
    """[calls, calls]"""
    questioned: Floats
    """[0 or 1, calls]"""
    log10_lrs: Floats
    """[calls, calls], bounded. NaN where there is no ratio."""
    clustering: Clustering
    """On log10 ratios that are not bounded, or on the scores where the reference is too small."""

    @property
    def clusters(self) -> Ints:
        return self.clustering.labels + 1

    @property
    def has_ratios(self) -> bool:
        return bool(np.isfinite(self.log10_lrs).any())

    @property
    def reported(self) -> Floats:
        return self.log10_lrs if self.has_ratios else self.scores

    def ranked_pairs(self) -> list[tuple[int, int]]:
        """The most alike first, and those with no ratio last."""
        pairs = np.triu_indices(len(self.calls), 1)
        order = np.lexsort((-self.scores[pairs], np.isnan(self.log10_lrs[pairs])))
        return [(a, b) for a, b in np.transpose(pairs)[order].tolist()]

    def candidates(self, truth: Mapping[str, str]) -> Labels:
        """Each call's speaker, which is empty if unknown; or with no truth, its cluster."""
        return np.array([truth.get(call, "") for call in self.calls] if truth else self.clusters, str)

    def write_tables(self, pairs_csv: Path, clusters_csv: Path) -> None:
        calls, refusals = self.calls, self.refusals
        rows = [
            (
                (calls[a], calls[b]),
                self.log10_lrs[a, b],
                self.scores[a, b],
                self._refusal(a) or self._refusal(b),
            )
            for a, b in self.ranked_pairs()
        ]
        write_values(pairs_csv, ("a", "b"), rows, self.has_ratios)
        columns = {"recording": calls, "cluster": self.clusters.tolist()}
        if any(refusals):
            columns["not_grouped_because"] = refusals
        write_csv(clusters_csv, list(columns), zip(*columns.values(), strict=True))

    def _refusal(self, call: int) -> str:
        return self.refusals[call] and f"{self.calls[call]}: {self.refusals[call]}"

    def save(self, folder: Path) -> None:
        arrays = vars(self).copy()
        clustering = arrays.pop("clustering")
        tree = clustering.tree
        arrays |= {"joined": tree.joined, "tree": tree.scores, "threshold": clustering.threshold}
        save_arrays(folder / COMPARISON, "comparison", 2, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder / COMPARISON, "comparison", 2)
        scores, questioned, log10_lrs = (arrays[name] for name in ("scores", "questioned", "log10_lrs"))
        clustering = Clustering(Tree(arrays["joined"], arrays["tree"]), float(arrays["threshold"]))
        return cls(
            arrays["calls"].tolist(), arrays["refusals"].tolist(), scores, questioned, log10_lrs, clustering
        )


def write_values(
    path: Path,
    names: tuple[str, ...],
    rows: Sequence[ValueRow],
    has_ratios: bool,
) -> None:
    """Each row is its names, log10 ratio, score and refusal. Idle columns are left out."""
    if any(refusal for *_, refusal in rows):
        header = (*names, "log10_lr", "score", REFUSAL_COLUMN)
        write_csv(path, header, ((*cells, *values) for cells, *values in rows))
    else:
        values = ((*cells, log10_lr if has_ratios else score) for cells, log10_lr, score, _ in rows)
        write_csv(path, (*names, "log10_lr" if has_ratios else "score"), values)


def compare_calls(case: Case, pairing: Pairing, validation: Validation) -> Comparison:
    (side,) = pairing.sides
    places = {key: place for place, key in enumerate(side.case.keys)}
    keys = sorted((key for key in case.having(CALL) if key in places), key=case.name)
    if not keys:
        raise UserError("none of the calls can be used; the earlier stages say why")
    calls, questioned = [places[key] for key in keys], [places[key] for key in case.having(QUESTIONED)]
    every = pairing.population.scorer.score_pairs(side.case.vectors)
    scores, files = every[np.ix_(calls, calls)], [*map(case.file, keys)]
    refusals = [validation.refusals.get(key, "") for key in keys]
    is_covered = np.array(refusals) == ""
    covered, log10_lrs = is_covered[:, None] & is_covered, np.full(scores.shape, np.nan)
    if calibration := validation.calibrations.get(1):
        llrs = calibration.unbounded(scores)
        log10_lrs[covered] = calibration.bounded(llrs[covered]) / LN_10
        threshold = math.log(LINKING_RATIO)
        if pairing.is_simulated:  # then calls join only above every pair of strangers
            trials = calibration.validation
            threshold = max(threshold, trials.values[~trials.is_target].max())
        clustering = cluster_recordings(
            np.where(covered, llrs / LN_10, NEVER_JOINED), threshold / LN_10, files
        )
    else:
        clustering = cluster_recordings(scores, np.inf if any(refusals) else Tree.clearest_cut, files)
    against = every[np.ix_(questioned, calls)] if questioned else np.empty((0, len(calls)))
    return Comparison([*map(case.name, keys)], refusals, scores, against, log10_lrs, clustering)
