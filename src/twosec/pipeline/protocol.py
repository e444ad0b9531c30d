"""A protocol is a folder of data directories: background, enroll and any number of test_*."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.text import NOTES, write_lines
from twosec.pipeline.data_sets import TRIALS, read_known_trials

TEST_SETS = "test_sets"


def read_protocol(folder: Path | str, audio_root: Path | None) -> dict[str, DataDir]:
    """By name, the tests last."""
    folder = Path(folder)
    tests = sorted(
        path.name for path in folder.iterdir() if path.is_dir() and re.match("test(_|$)", path.name)
    )
    if not tests or not all((folder / name).is_dir() for name in ("background", "enroll")):
        raise UserError(f"{folder} is no protocol: it needs the folders background, enroll and test_NAME")
    return {name: read_data_dir(folder / name, audio_root) for name in ("background", "enroll", *tests)}


def prepare_protocol(
    folder: Path | str, audio_root: Path | str, sexes: Mapping[str, str], out: Path | str
) -> str:
    """Check it all, and write it with full paths. `sexes` fill in for a spk2gender. Returns what it holds."""
    folder, audio_root, out = Path(folder), Path(audio_root), Path(out)
    sets = read_protocol(folder, audio_root)
    background, enroll, *tests = sets
    models = {key for utterance in sets[enroll].utterances for key in (utterance.speaker, utterance.id)}
    for name, data in sets.items():
        check_recordings(data.utterances)
        replace(data, genders={**sexes, **data.genders}).write(out / name)
        if name in tests and (trials := folder / name / TRIALS).exists():
            read_known_trials(trials, models, data)
            shutil.copyfile(trials, out / name / TRIALS)
    write_lines(out / TEST_SETS, tests)
    evaluated = {speaker for name in (enroll, *tests) for speaker in sets[name].by_speaker()}
    if both := sorted(evaluated.intersection(sets[background].by_speaker())):
        note = f"{len(both)} enrolled or tested speaker(s), such as {both[0]}, are in the background too"
        write_lines(out / NOTES, [f"{note}, so the figures don't hold for new speakers."])
    return "; ".join(f"{name}: {data}" for name, data in sets.items())
