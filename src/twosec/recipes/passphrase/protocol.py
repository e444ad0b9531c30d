"""The folds of speakers, each with the other as its background, and the trials within them.

foldN/         a protocol: background, enroll and test
TEST_SET/      for each kind of non-target, its `trials` with the targets, from all the folds
model2fold     the fold that each model is tested in
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.formats.trials import TrialTable, read_trials, write_trials
from twosec.io.tables import speaker_id, write_table
from twosec.io.text import NOTES, read_lines, write_lines
from twosec.pipeline.data_sets import TRIALS
from twosec.pipeline.protocol import TEST_SETS
from twosec.recipes.passphrase.corpus import LAYOUT, Take, common_rate
from twosec.seeds import rng_for
from twosec.system.cohort import LEAST_COHORT

NON_TARGETS = {
    "impostor_correct": (False, True),
    "target_wrong": (True, False),
    "impostor_wrong": (False, False),
}
"""Whether each has the model's speaker, and its phrase."""

FOLDS, MODEL_FOLDS = "folds", "model2fold"
LEAST_ROTATED = 4


def write_protocol(takes: Sequence[Take], background: DataDir | None, seed: int, out: Path) -> str:
    """`background` has further speakers to train on. Returns the summary line."""
    folds = _split_speakers(takes, seed)
    rate, narrow = common_rate(takes)
    for name, speakers in folds.items():
        _write_fold(takes, speakers, background, out / name)
        write_lines(out / name / "sample_frequency", [str(rate)])
    write_lines(out / FOLDS, folds)
    fold_of = {speaker: name for name, speakers in folds.items() for speaker in speakers}
    write_table(out / MODEL_FOLDS, {take.model: fold_of[take.speaker] for take in takes if take.enrols})
    test_sets = _write_trials(takes, fold_of, out)

    notes = [f"The corpus gives no {name} trials." for name in NON_TARGETS if name not in test_sets]
    if len(folds) == 1:
        notes.append(f"fused is left out: its weights take {LEAST_ROTATED} enrolled speakers or more.")
    if 0 < len(narrow) < len(takes):
        notes.append(f"All is brought to {rate} Hz, for {len(narrow)} file(s) such as {narrow[0].path}.")
    if strangers := sorted(fold_of.keys() - {take.speaker for take in takes if take.enrols}):
        notes.append(
            f"{len(strangers)} speaker(s), such as {strangers[0]}, are not enrolled: only impostors."
        )
    write_lines(out / NOTES, notes)
    phrases = sorted({take.phrase for take in takes})
    listed = ", ".join(phrases[:10]) + ", ..." * (len(phrases) > 10)
    return f"{len(takes)} takes of {len(fold_of)} speakers at {rate} Hz; {len(phrases)} phrase(s): {listed}"


def read_test_sets(data: Path) -> dict[str, TrialTable]:
    return {line.text: read_trials(data / line.text / TRIALS) for line in read_lines(data / TEST_SETS)}


def _split_speakers(takes: Sequence[Take], seed: int) -> dict[str, set[str]]:
    """At random, and evenly among those who have a target trial."""
    enrolled = {take.model for take in takes if take.enrols}
    targets = {take.speaker for take in takes if not take.enrols and take.model in enrolled}
    if not targets:
        raise UserError(f"no test has a speaker and phrase that are enrolled; expected {LAYOUT}")
    order = sorted(
        {take.speaker for take in takes},
        key=lambda speaker: (speaker not in targets, rng_for(seed, "fold", speaker).random()),
    )
    count = 2 if len(targets) >= LEAST_ROTATED else 1
    return {f"fold{number + 1}": set(order[number::count]) for number in range(count)}


def _write_fold(takes: Sequence[Take], tested: set[str], background: DataDir | None, out: Path) -> None:
    # In the background, too, a speaker counts once for each phrase, as a cohort model must be of one phrase.
    others = [take.as_utterance(take.model) for take in takes if take.speaker not in tested]
    if background:
        if both := sorted({speaker_id(take.speaker) for take in takes}.intersection(background.by_speaker())):
            raise UserError(f"{both[0]} is in both --background and the corpus; it must have other speakers")
        others += background.utterances
    if len({utterance.speaker for utterance in others}) < LEAST_COHORT:
        raise UserError(
            "there are too few speakers to train on some and test the others; record 6 or more, "
            "or give --background a data directory of other people's speech"
        )
    DataDir(others).write(out / "background")
    for name, enrols in (("enroll", True), ("test", False)):
        chosen = (take for take in takes if take.speaker in tested and take.enrols == enrols)
        DataDir([take.as_utterance(take.model) for take in chosen]).write(out / name)
    write_lines(out / TEST_SETS, ["test"])


def _write_trials(takes: Sequence[Take], fold_of: dict[str, str], out: Path) -> list[str]:
    """Returns the test sets that the corpus has trials for."""
    models = {take.model: take for take in takes if take.enrols}
    tests = [take for take in takes if not take.enrols]
    model_facts, test_facts = (
        np.array([(fold_of[take.speaker], take.speaker, take.phrase) for take in side]).T
        for side in (models.values(), tests)
    )
    same_fold, same_speaker, same_phrase = map(np.equal.outer, model_facts, test_facts)
    is_target = same_speaker & same_phrase
    grid, test_sets = TrialTable.from_grid(list(models), [take.id for take in tests], is_target), []
    for name, (has_speaker, has_phrase) in NON_TARGETS.items():
        if (of_kind := same_fold & (same_speaker == has_speaker) & (same_phrase == has_phrase)).any():
            # Evaluation resamples people, so here a test belongs to its speaker whatever the phrase.
            DataDir([take.as_utterance(speaker_id(take.speaker)) for take in tests]).write(out / name)
            write_trials(out / name / TRIALS, grid.subset((is_target | of_kind).ravel()))
            test_sets.append(name)
    if not test_sets:
        raise UserError("there is nobody to reject; record another speaker or another phrase")
    write_lines(out / TEST_SETS, test_sets)
    return test_sets
