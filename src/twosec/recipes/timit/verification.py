"""Verification trials on TIMIT, with a background that never holds a speaker who is tested on it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from twosec.io.data.directory import DataDir
from twosec.io.text import NOTES, write_lines
from twosec.seeds import rng_for

# Each half needs two speakers, or it has no non-target trial.
LEAST_ROTATED = 4


class Fold(NamedTuple):
    background: DataDir
    tested: list[str]


def write_verification(
    speech: DataDir,
    enrolment: DataDir,
    tests: Mapping[str, DataDir],
    spare: DataDir | None,
    seed: int,
    folder: Path,
) -> str:
    """Write foldN/{background,enroll,TEST}, TEST with the trials of all folds, and the list `folds`."""
    folds, note = _choose_folds(speech, list(enrolment.by_speaker()), spare, seed)
    names = [f"fold{number + 1}" for number in range(len(folds))]
    write_lines(folder / NOTES, [note])
    (folder / "folds").write_text("".join(f"{name}\n" for name in names))
    for name, fold in zip(names, folds, strict=True):
        fold.background.write(folder / name / "background")
        for part, data in {"enroll": enrolment, **tests}.items():
            _of_speakers(data, fold.tested).write(folder / name / part)
    for name, data in tests.items() if folds else ():
        data.write(folder / name)
        trials = (
            f"{model} {test.id} {'target' if model == test.speaker else 'nontarget'}"
            for fold in folds
            for test in _of_speakers(data, fold.tested).utterances
            for model in fold.tested
        )
        write_lines(folder / name / "trials", trials)
    return note


def _choose_folds(
    speech: DataDir, speakers: Sequence[str], spare: DataDir | None, seed: int
) -> tuple[list[Fold], str]:
    if spare:
        note = f"The UBM's background is {len(spare.by_speaker())} other speakers."
        return [Fold(spare, list(speakers))], note
    if len(speakers) < LEAST_ROTATED:
        return [], f"Verification is left out: it needs {LEAST_ROTATED} speakers, or others for the UBM."
    # Dealt in turn within each sex, so that the halves are alike.
    order = sorted(
        speakers, key=lambda key: (speech.genders.get(key, ""), rng_for(seed, "half", key).random())
    )
    halves = sorted(order[::2]), sorted(order[1::2])
    folds = [Fold(_of_speakers(speech, other), tested) for tested, other in (halves, halves[::-1])]
    return folds, "Verification is within each half of the speakers, on a UBM of the other half."


def _of_speakers(data: DataDir, speakers: Collection[str]) -> DataDir:
    wanted = set(speakers)
    return data.having(utterance for utterance in data.utterances if utterance.speaker in wanted)
