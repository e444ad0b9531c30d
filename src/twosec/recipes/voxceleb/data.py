"""The data directories of some lists of pairs.

background        speakers who are in no list
enroll, test      the first and the second file of every pair; test/trials has all the lists' pairs
test_2s           the middle two seconds of each test, and likewise for any other length
lists/NAME[_2s]   each list's own trials
test_sets         the test directories, a name a line
evaluations       `LIST TEST_SET` for each of those lists
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import open_utterances
from twosec.io.formats.trials import TrialTable, joined_trials, write_trials
from twosec.io.tables import speaker_id
from twosec.io.text import NOTES, write_lines
from twosec.jobs.pool import Jobs
from twosec.pipeline.data_sets import TRIALS
from twosec.pipeline.protocol import TEST_SETS
from twosec.progress import progress
from twosec.recipes.voxceleb.corpus import find_lists, read_pairs, read_sexes, read_tree
from twosec.seeds import rng_for
from twosec.settings import Settings, option


@dataclass(frozen=True)
class PairSettings(Settings):
    test_seconds: tuple[float, ...] = option((2.0,), "tests are also cut to each of these", minimum=0.1)
    background_files: int = option(8, "most files of each background speaker; 0 for all", minimum=0)
    seed: int = option(0, "fixes which those are")


def prepare_pairs(
    corpus: Path, trials: Path | None, background: Path | None, settings: PairSettings, out: Path, jobs: Jobs
) -> str:
    """Write the directories, and return what they hold."""
    paths, files = find_lists(corpus, trials), read_tree(corpus)
    lists = {speaker_id(path.stem): read_pairs(path, files) for path in paths}
    pairs, sexes = joined_trials([*lists.values()]), read_sexes(filter(None, [background, corpus]))
    enroll, test = (DataDir([files[key] for key in side], sexes) for side in (pairs.models, pairs.tests))
    listed = {*enroll.by_speaker(), *test.by_speaker()}
    others = [
        file
        for file in (read_tree(background) if background else files).values()
        if file.speaker not in listed
    ]
    if not others:
        raise UserError(
            f"every speaker in {background or corpus} is in the trials, which leaves none to train on; "
            "give --background a folder of others, such as VoxCeleb2"
        )
    training = _few_of_each(DataDir(others, sexes), settings)
    training.write(out / "background")
    enroll.write(out / "enroll")
    _write_tests(test, pairs, lists, settings.test_seconds, out, jobs)
    if notes := [note for name, table in lists.items() for note in _label_notes(name, table, files)]:
        write_lines(out / NOTES, notes)
    counts = [f"{name}: {len(table)} trials" for name, table in lists.items()]
    return "; ".join([*counts, f"enroll: {enroll}", f"test: {test}", f"background: {training}", *notes])


def _few_of_each(data: DataDir, settings: PairSettings) -> DataDir:
    """From as many videos as can be, since those show how a voice changes between sessions."""
    chosen = []
    for speaker, utterances in data.by_speaker().items():
        videos: dict[str, list[Utterance]] = {}
        for place in rng_for(settings.seed, "background", speaker).permutation(len(utterances)):
            videos.setdefault(utterances[place].source.rpartition("/")[0], []).append(utterances[place])
        in_turn = [file for turn in itertools.zip_longest(*videos.values()) for file in turn if file]
        chosen += in_turn[: settings.background_files or None]
    return data.having(chosen)


def _write_tests(
    test: DataDir,
    pairs: TrialTable,
    lists: Mapping[str, TrialTable],
    lengths: Sequence[float],
    out: Path,
    jobs: Jobs,
) -> None:
    by_suffix = {"": test}
    if lengths:
        parts = jobs.map(_durations, jobs.split(test.utterances), "durations")
        durations = {key: seconds for part in parts for key, seconds in part.items()}
        for seconds in lengths:
            suffix = f"_{seconds:g}s"
            cuts = (_middle(file, durations.get(file.id, 0), seconds, suffix) for file in test.utterances)
            by_suffix[suffix] = test.having(cuts)
    (out / "lists").mkdir()
    evaluations: dict[str, str] = {}
    for suffix, data in by_suffix.items():
        data.write(out / f"test{suffix}")
        write_trials(out / f"test{suffix}" / TRIALS, _of_cuts(pairs, suffix))
        for name, table in lists.items():
            if evaluations.setdefault(name + suffix, f"test{suffix}") != f"test{suffix}":
                raise UserError(f"{name}{suffix} would name both a list and another's cut tests; rename it")
            write_trials(out / "lists" / (name + suffix), _of_cuts(table, suffix))
    write_lines(out / TEST_SETS, (f"test{suffix}" for suffix in by_suffix))
    write_lines(out / "evaluations", map(" ".join, evaluations.items()))


def _durations(files: Sequence[Utterance]) -> dict[str, float]:
    """A file that can't be read has none. The feature tools list it, with the reason."""
    return {file.id: audio.seconds for file, audio in open_utterances(progress(files, "durations"), {})}


def _middle(file: Utterance, duration: float, seconds: float, suffix: str) -> Utterance:
    """A shorter file stays whole. The id is new, so a whole file's vector can't pass for the cut's."""
    start = max(math.floor(100 * (duration - seconds) / 2) / 100, 0)
    end = start + seconds if duration > seconds else None
    return replace(file, id=file.id + suffix, recording=file.id, start=start, end=end)


def _of_cuts(trials: TrialTable, suffix: str) -> TrialTable:
    return replace(trials, tests=[key + suffix for key in trials.tests])


def _label_notes(name: str, trials: TrialTable, files: Mapping[str, Utterance]) -> list[str]:
    models, tests = (np.array([files[key].speaker for key in side]) for side in (trials.models, trials.tests))
    odd = np.flatnonzero((models[trials.model_of] == tests[trials.test_of]) != trials.values)
    return [
        f"{len(odd)} label(s) of {name} contradict the speakers' folders, first {trials.name(first)}. "
        "The labels are used."
        for first in odd[:1]
    ]
