"""The score files of the test sets: each system's, pooled from the folds, and their fusion."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Labels
from twosec.errors import UserError
from twosec.io.formats.results import write_csv
from twosec.io.formats.trials import TrialTable, read_scores, write_scores
from twosec.io.tables import read_values
from twosec.recipes.passphrase.fusion import against_all, fit_gaussian_fusion
from twosec.recipes.passphrase.protocol import MODEL_FOLDS, read_test_sets

WEIGHTS = "weights.csv"
WEIGHT_LABELS = ("fold", "against", "offset")


class _ScoredSet(NamedTuple):
    trials: TrialTable
    scores: Floats
    """[systems, trials]"""
    folds: Labels


def pool_folds(data: Path, score_files: Sequence[Path], out: Path) -> None:
    """A trial with no score is left out here, and listed by the evaluation."""
    tables = [*map(read_scores, score_files)]
    for name, trials in read_test_sets(data).items():
        scores = np.fmax.reduce([_scores_of(trials, table) for table in tables])
        write_scores(out / name, replace(trials, values=scores).subset(~np.isnan(scores)))


def fuse_systems(data: Path, score_folders: Sequence[Path], out: Path) -> list[str]:
    """Each of `score_folders` is exp/SYSTEM/scores. Returns the systems' names."""
    fold_of, sets = read_values(data / MODEL_FOLDS), {}
    for name, trials in read_test_sets(data).items():
        scores = np.array([_scores_of(trials, read_scores(folder / name)) for folder in score_folders])
        folds = np.array([fold_of[model] for model in trials.models])[trials.model_of]
        scored = ~np.isnan(scores).any(axis=0)
        sets[name] = _ScoredSet(trials.subset(scored), scores[:, scored], folds[scored])

    fused, weights = {name: np.empty(len(sets[name].trials)) for name in sets}, []
    for fold in sorted(set(fold_of.values())):
        fusions = {
            name: fit_gaussian_fusion(scores[:, folds != fold], is_target)
            for name, (trials, scores, folds) in sets.items()
            if len(set(is_target := trials.values[folds != fold])) == 2
        }
        if not fusions:
            raise UserError(
                f"the speakers outside {fold} have too few trials to fuse on; run one of --systems"
            )
        for name, (_, scores, folds) in sets.items():
            fused[name][folds == fold] = against_all([*fusions.values()], scores[:, folds == fold])
        weights += [(fold, name, *fusion.weights[:, 0]) for name, fusion in fusions.items()]

    systems = [folder.absolute().parent.name for folder in score_folders]
    for name, scores in fused.items():
        write_scores(out / name, replace(sets[name].trials, values=scores))
    write_csv(out / WEIGHTS, [*WEIGHT_LABELS, *systems], weights)
    return systems


def _scores_of(trials: TrialTable, table: TrialTable) -> Floats:
    """NaN where the table has none."""
    rows = table.find(trials)
    return np.where(rows < 0, np.nan, table.values[rows])
