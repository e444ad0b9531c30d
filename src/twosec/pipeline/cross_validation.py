"""Cross-validation of a classifier over feature archives, and the scores of its test folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from twosec.arrays import Floats, Ints, Labels
from twosec.errors import UserError, suggestion
from twosec.evaluation.cross_validation import cross_validate, frame_folds, group_folds, pool_scores
from twosec.io.archive import Archive
from twosec.io.data.directory import DataDir
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.jobs.pool import Jobs
from twosec.models.classifiers.learners import ClassifierSettings
from twosec.pipeline.features import skipped_remark
from twosec.pipeline.joining import joined_matrices
from twosec.settings import option

FRAMES = "frames"
THESIS_PROTOCOL = "thesis_protocol"
_KIND, _VERSION = "held-out scores", 1


@dataclass(frozen=True)
class CrossValidationSettings(ClassifierSettings):
    systems: tuple[str, ...] = option(
        (), "archives by folder name, joined by +, as in mfcc,nrd,mfcc+nrd; by default each, then all"
    )
    target: str = option("speaker", "what to recognise: speaker, or X of a table utt2X")
    leave_out: tuple[str, ...] = option(
        ("utterance",),
        "what a fold leaves out: utterance, speaker or X of utt2X, for one decision an utterance; "
        "or frames, as Weka does, which splits recordings and decides each frame",
    )
    num_folds: int = option(10, "of frames or utterances; other groups are left out one at a time", minimum=2)
    test_frames: tuple[int, ...] = option((), "also decide on pieces of this many frames", minimum=1)
    max_frames: int = option(0, "use only the first so many frames of each class; 0 for all", minimum=0)
    seed: int = option(1, "of the folds, as Weka's -s, and of the classifier")


@dataclass(frozen=True)
class FoldScores:
    """A row for each decision. `scores` is [systems, decisions, classes]; the classes are sorted."""

    systems: Labels
    scores: Floats
    truth: Labels
    speakers: Labels
    sexes: Labels
    """Of the speakers; empty text where unknown."""

    def save(self, path: Path | str) -> None:
        save_arrays(path, _KIND, _VERSION, vars(self))

    @classmethod
    def load(cls, path: Path | str) -> "FoldScores":
        arrays = load_arrays(path, _KIND, _VERSION)
        return cls(*(arrays[field.name] for field in fields(cls)))


def is_short_test(protocol: str) -> bool:
    """Whether its decisions are on the pieces of --test-frames."""
    return protocol.endswith("_frames")


@dataclass(frozen=True)
class _Frames:
    """The frames that every archive measured, with the utterance of each and the columns of each archive."""

    values: Floats
    utterances: Ints
    columns: Mapping[str, Ints]
    labels: Mapping[str, Labels]
    """By table, a label for each utterance."""


def run_cross_validation(
    data: DataDir, feats: Sequence[Path], settings: CrossValidationSettings, out: OutputDir, jobs: Jobs
) -> str:
    """Write PROTOCOL.npz for each way of leaving out and length of test, and return the summary line."""
    archives = {path.name: Archive(path) for path in feats}
    if len(archives) < len(feats):
        raise UserError("two feature folders have the same name, which names their systems; rename one")
    if not settings.leave_out or settings.target in settings.leave_out:
        raise UserError(f"--leave-out must name something other than the target, {settings.target}")
    systems = list(dict.fromkeys(settings.systems or (*archives, "+".join(archives))))
    for name in (name for system in systems for name in system.split("+") if name not in archives):
        raise UserError(f"--systems names {name}, which is no feature folder" + suggestion(name, archives))

    skipped: dict[str, str] = {}
    frames = _gather(data, archives, settings, skipped)
    tasks = [(leave_out, system) for system in systems for leave_out in settings.leave_out]
    parts = jobs.map(_score_part, jobs.split(tasks), "folds", frames=frames, settings=settings)
    scores = dict(zip(tasks, (task_scores for part in parts for task_scores in part), strict=True))
    for leave_out in settings.leave_out:
        for protocol, tests in _tests(frames, leave_out, settings).items():
            utterances = frames.utterances[np.unique(tests, return_index=True)[1]]
            stacked = np.stack([scores[leave_out, system][protocol] for system in systems])
            truth, speakers = frames.labels[settings.target][utterances], frames.labels["speaker"][utterances]
            sexes = np.array([data.genders.get(speaker, "") for speaker in speakers])
            FoldScores(np.array(systems), stacked, truth, speakers, sexes).save(out.path / f"{protocol}.npz")
    write_skipped(out.path, skipped)
    made = f"{len(systems)} systems on {len(frames.values)} frames, in {out.final}"
    return made + skipped_remark(skipped, out)


def _gather(
    data: DataDir, archives: Mapping[str, Archive], settings: CrossValidationSettings, skipped: dict[str, str]
) -> _Frames:
    matrices = dict(
        joined_matrices([*archives.values()], (utterance.id for utterance in data.utterances), skipped)
    )
    if not matrices:
        raise UserError("no utterance can be used; first, {}: {}".format(*min(skipped.items())))
    tables = {"speaker", settings.target, *settings.leave_out} - {FRAMES}
    labels = {name: _labels(data, name, list(matrices)) for name in tables}
    utterances = np.repeat(np.arange(len(matrices)), [len(matrix) for matrix in matrices.values()])
    classes = labels[settings.target][utterances]
    first = (np.flatnonzero(classes == name)[: settings.max_frames or None] for name in np.unique(classes))
    rows = np.sort(np.concatenate(list(first)))
    ends = np.cumsum([archive[next(iter(matrices))].shape[1] for archive in archives.values()])
    columns = dict(zip(archives, np.split(np.arange(ends[-1]), ends[:-1]), strict=True))
    return _Frames(np.concatenate(list(matrices.values()))[rows], utterances[rows], columns, labels)


def _labels(data: DataDir, name: str, keys: Sequence[str]) -> Labels:
    tables = {table.removeprefix("utt2"): values for table, values in data.tables.items()}
    tables |= {"speaker": {utterance.id: utterance.speaker for utterance in data.utterances}}
    tables |= {"utterance": {key: key for key in keys}}
    if name not in tables:
        raise UserError(f"the data directory has no table utt2{name}" + suggestion(name, tables))
    for key in (key for key in keys if not tables[name].get(key)):
        raise UserError(f"{key} has no label in utt2{name}; add it")
    return np.array([tables[name][key] for key in keys])


def _tests(frames: _Frames, leave_out: str, settings: CrossValidationSettings) -> dict[str, Ints]:
    """By protocol, the test that each frame belongs to."""
    rows = np.arange(len(frames.utterances))
    if leave_out == FRAMES:
        return {THESIS_PROTOCOL: rows}
    name = "utterance_folds" if leave_out == "utterance" else f"leave_one_{leave_out}_out"
    within = rows - np.searchsorted(frames.utterances, frames.utterances)
    pieces = {f"{name}_{size}_frames": rows - within % size for size in settings.test_frames}
    return {name: frames.utterances} | pieces


def _score_part(
    tasks: Sequence[tuple[str, str]], frames: _Frames, settings: CrossValidationSettings
) -> list[dict[str, Floats]]:
    classes = frames.labels[settings.target][frames.utterances]
    results = []
    for leave_out, system in tasks:
        if leave_out == FRAMES:
            folds = frame_folds(classes, settings.num_folds, settings.seed)
        else:
            count = settings.num_folds if leave_out == "utterance" else 0
            folds = group_folds(frames.labels[leave_out][frames.utterances], count, settings.seed)
        values = frames.values[:, np.concatenate([frames.columns[name] for name in system.split("+")])]
        scores = cross_validate(values, classes, folds, settings, settings.seed)
        tests = _tests(frames, leave_out, settings)
        results.append({protocol: pool_scores(scores, test) for protocol, test in tests.items()})
    return results
