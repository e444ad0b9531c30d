"""VoxCeleb as it is distributed: SPEAKER/VIDEO/FILE at any depth, lists of pairs, and tables of speakers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from twosec.arrays import Ints
from twosec.errors import UserError
from twosec.io.audio import audio_files
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.datadir_reader import GENDERS
from twosec.io.folders import is_hidden
from twosec.io.formats.trials import TrialTable, read_trials
from twosec.io.tables import speaker_id, utterance_id
from twosec.io.text import read_typed_lines

DEFAULT_LISTS = ("veri_test2.txt", "veri_test.txt")
"""VoxCeleb1-O, cleaned and original. The first that the corpus has is taken."""

_FILE = re.compile(r"(?:.*[/\\])?([^/\\]+)[/\\]([^/\\]+)[/\\]([^/\\]+?)(?:\.\w+)?")


def file_id(path: str) -> str:
    """Kaldi's SPEAKER-VIDEO-FILE, or "" if the path is too short. A list may call an m4a file .wav."""
    match = _FILE.fullmatch(path)
    return utterance_id(match[1], f"{match[2]}-{match[3]}") if match else ""


def read_tree(root: Path) -> dict[str, Utterance]:
    """By id. Of a file and its conversion to WAV in the same folder, the WAV is taken."""
    paths: dict[str, Path] = {}
    for path in audio_files(root):
        if not (key := file_id(str(path).removeprefix(f"{root}/"))):
            raise UserError(f"{path} is not SPEAKER/VIDEO/FILE below {root}; move it, or name a folder above")
        other = paths.setdefault(key, path)
        if other is not path and other.parent != path.parent:
            raise UserError(f"{other} and {path} would both be {key}; name a folder that holds only one")
        if path.suffix.lower() == ".wav":
            paths[key] = path
    if not paths:
        raise UserError(f"{root} has no audio; expected files such as id10270/x6uYqmx31kE/00001.wav below it")
    return {key: Utterance(key, speaker_id(path.parts[-3]), file_source(path)) for key, path in paths.items()}


def find_lists(corpus: Path, trials: Path | None) -> list[Path]:
    """`trials` is a list, or a folder of .txt lists."""
    if trials is None:
        folders = (corpus, corpus.parent)  # the corpus may be given as its wav folder
        found = [folder / name for folder in folders for name in DEFAULT_LISTS if (folder / name).is_file()]
        if not found:
            raise UserError(f"{corpus} has no {' or '.join(DEFAULT_LISTS)}; give --trials a list of pairs")
        return found[:1]
    if not trials.is_dir():
        return [trials]
    if not (found := sorted(path for path in trials.glob("*.txt") if not is_hidden(path.name))):
        raise UserError(f"{trials} has no .txt list of pairs")
    return found


def read_pairs(path: Path, files: Mapping[str, Utterance]) -> TrialTable:
    """A list of `1|0 enrolment.wav test.wav`, with the ids of the files. Kaldi's list of ids does too."""
    listed = read_trials(path)
    models, model_of = _ids(path, listed, listed.models, listed.model_of, files)
    tests, test_of = _ids(path, listed, listed.tests, listed.test_of, files)
    if listed.values.all() or not listed.values.any():
        raise UserError(f"{path} needs pairs of both kinds: 1 for the same speaker, and 0 for two")
    return replace(listed, models=models, tests=tests, model_of=model_of, test_of=test_of)


def read_sexes(roots: Iterable[Path]) -> dict[str, str]:
    """From vox1_meta.csv, which has tabs, and vox2_meta.csv, which has commas, in or beside each root."""
    sexes: dict[str, str] = {}
    for path in (path for root in roots for at in (root.parent, root) for path in at.glob("vox?_meta.csv")):
        rows = [
            [cell.strip(' "') for cell in re.split("[\t,;]", line.text)] for line in read_typed_lines(path)
        ]
        titles = [re.sub(r"[\W\d_]", "", cell.lower()) for row in rows[:1] for cell in row]
        if not {"voxcelebid", "gender"} <= set(titles):
            raise UserError(f"{path}: expected the titles `VoxCeleb1 ID` and `Gender` on its first line")
        for row in (dict(zip(titles, row, strict=False)) for row in rows[1:]):
            if sex := GENDERS.get(row.get("gender", "").lower()):
                sexes[speaker_id(row.get("voxcelebid", ""))] = sex
    return sexes


def _ids(
    path: Path, listed: TrialTable, names: Sequence[str], of_trial: Ints, files: Mapping[str, Utterance]
) -> tuple[list[str], Ints]:
    """The ids on one side of the list, and each trial's place among them."""
    keys = [file_id(name) or name for name in names]
    if missing := [number for number, key in enumerate(keys) if key not in files]:
        assert listed.lines is not None, "a table from a file has them"
        line = listed.lines[np.argmax(of_trial == missing[0])]
        raise UserError(
            f"{path}:{line}: the corpus has no {names[missing[0]]} "
            f"({len(missing)} of the {len(keys)} files in this column are missing); "
            "give --corpus the folder that holds them all"
        )
    places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
    return list(places), np.array([places[key] for key in keys], np.int32)[of_trial]
