"""A trial list joined with the score files of one or more systems, and with what is known of its ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.errors import UserError
from twosec.evaluation.identification import Ranking
from twosec.io.data.id_facts import IdFacts
from twosec.io.formats.trials import TrialTable, read_scores, read_trials


@dataclass(frozen=True)
class ScoredTrials:
    trials: TrialTable
    scores: Mapping[str, Floats]
    """[trials] by system."""
    unscored: Mapping[str, str] = field(default_factory=dict)
    """Why trials were left out, by the id of their test, or of a model that has no score at all."""
    unlisted: int = 0
    """How many scores belong to no trial."""

    def ranking(self, system: str) -> Ranking | None:
        """None unless every test meets every one of two or more models."""
        trials = self.trials
        shape = len(trials.models), len(trials.tests)
        if len(trials) != shape[0] * shape[1] or shape[0] < 2:
            return None
        scores, is_target = np.empty(shape), np.empty(shape, dtype=bool)
        scores[trials.model_of, trials.test_of] = self.scores[system]
        is_target[trials.model_of, trials.test_of] = trials.values
        return Ranking.of(scores, is_target)


def load_scored_trials(
    source: Path | str, score_files: Sequence[Path], facts: IdFacts, skip_unscored: bool
) -> ScoredTrials:
    """`source` is a trial list, or a test directory: with no `trials` in it, every test meets every model."""
    source = Path(source)
    listing = source / "trials" if source.is_dir() else source
    trials = read_trials(listing) if listing.exists() else _all_trials(source, score_files, facts)
    unscored: dict[str, str] = {}
    scores, unlisted = {}, 0
    complete = np.ones(len(trials), dtype=bool)
    for system, path in system_names(score_files).items():
        table = read_scores(path)
        rows = table.find(trials)
        missing = rows < 0
        if missing.all() or (missing.any() and not skip_unscored):
            raise _unscored_error(trials, missing, listing, path)
        unscored |= _unscored_ids(trials, missing, table, path)
        unlisted += len(table) - int(np.count_nonzero(~missing))
        complete &= ~missing
        scores[system] = table.values[rows]
    if complete.all():
        return ScoredTrials(trials, scores, unscored, unlisted)
    if not complete.any():
        raise UserError("no trial is in all the score files; evaluate them one at a time")
    scores = {system: values[complete] for system, values in scores.items()}
    return ScoredTrials(_without_unused_ids(trials.subset(complete)), scores, unscored, unlisted)


def system_names(score_files: Sequence[Path]) -> dict[str, Path]:
    """exp/SYSTEM/scores/TEST_SET is called SYSTEM and any other file by its name; if names clash, by path."""
    paths = [path.absolute() for path in score_files]
    names = [path.parents[1].name if path.parent.name == "scores" else path.name for path in paths]
    if len(set(names)) < len(names):
        names = list(map(str, score_files))
    return dict(zip(names, score_files, strict=True))


def _all_trials(folder: Path, score_files: Sequence[Path], facts: IdFacts) -> TrialTable:
    speakers = IdFacts.read([folder]).speakers
    if not speakers:
        raise UserError(f"{folder} has neither trials nor utt2spk; give a trial list or a test directory")
    models = sorted({model for path in score_files for model in read_scores(path).models})
    is_target = np.equal.outer([facts.speaker(model) for model in models], list(speakers.values()))
    return TrialTable.from_grid(models, list(speakers), is_target)


def _unscored_error(trials: TrialTable, missing: Bools, listing: Path, path: Path) -> UserError:
    first = int(missing.argmax())
    where = listing.parent if trials.lines is None else f"{listing}:{trials.lines[first]}"
    remedy = (
        "check that the files use the same ids, the model's before the test's"
        if missing.all()
        else "score them, or leave them out with --skip-unscored"
    )
    count = f"{np.count_nonzero(missing)} of {len(trials)} trials have none"
    return UserError(f"{where}: {path} has no score for {trials.name(first)} ({count}); {remedy}")


def _unscored_ids(trials: TrialTable, missing: Bools, table: TrialTable, path: Path) -> dict[str, str]:
    if not missing.any():
        return {}
    modelled = np.isin(trials.models, table.models)
    lacking = np.bincount(trials.test_of[missing & modelled[trials.model_of]])
    reasons = {
        trials.models[n]: f"this model has no scores in {path}" for n in np.flatnonzero(~modelled).tolist()
    }
    return reasons | {
        trials.tests[n]: f"{lacking[n]} trials have no score in {path}"
        for n in np.flatnonzero(lacking).tolist()
    }


def _without_unused_ids(trials: TrialTable) -> TrialTable:
    models, model_of = np.unique(trials.model_of, return_inverse=True)
    tests, test_of = np.unique(trials.test_of, return_inverse=True)
    kept = [trials.models[n] for n in models], [trials.tests[n] for n in tests]
    return replace(trials, models=kept[0], tests=kept[1], model_of=model_of, test_of=test_of)
