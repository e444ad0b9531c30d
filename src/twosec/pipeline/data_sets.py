"""Several data directories in one call of a tool, which spares the start of Python for each."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from twosec.errors import UserError, suggestion
from twosec.io.data.directory import DataDir
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.trials import TrialTable, read_trials

TRIALS = "trials"
"""The file in a test directory that lists its trials."""


def read_by_name(
    folders: Sequence[Path], read: Callable[[Path], DataDir] = read_data_dir
) -> dict[str, DataDir]:
    """By the last part of each path, after which the outputs are named."""
    names = [folder.absolute().name for folder in folders]
    for name in names:
        if names.count(name) > 1 or name == "..":
            raise UserError(f"outputs are named after the data directories, so {name!r} won't do; rename one")
    return dict(zip(names, map(read, folders), strict=True))


def read_known_trials(path: Path | str, speakers: Collection[str], data: DataDir) -> TrialTable:
    """A trial list that names only these speakers and this directory's utterances."""
    trials = read_trials(path)
    assert trials.lines is not None, "a table from a file has them"
    for names, of_trial, known, what in (
        (
            trials.models,
            trials.model_of,
            speakers,
            "an enrolled speaker, nor an utterance enrolled with --per-utterance",
        ),
        (trials.tests, trials.test_of, {utterance.id for utterance in data.utterances}, "a test utterance"),
    ):
        for number, name in enumerate(names):
            if name not in known:
                line = trials.lines[np.argmax(of_trial == number)]
                raise UserError(f"{path}:{line}: {name} is not {what}" + suggestion(name, known))
    return trials
