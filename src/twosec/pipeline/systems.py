"""Enrolling, scoring and embedding data directories with a trained system, over jobs."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats, Ints, blocks, stack_padded
from twosec.errors import UnusableAudio, UserError, first_reasons
from twosec.io.archive import Archive
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import PIECE_SECONDS
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings, skipping
from twosec.io.formats.trials import TrialTable, write_scores
from twosec.io.output import OutputDir, OutputFile
from twosec.io.output.fingerprint import file_sha256
from twosec.io.tables import write_skipped
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.background import batches
from twosec.pipeline.data_sets import read_known_trials
from twosec.pipeline.features import ArchivePart, publish_archive, skipped_remark, write_part
from twosec.progress import progress
from twosec.system.conditioning import load_speech
from twosec.system.conf import Role
from twosec.system.extraction import Features
from twosec.system.part import MODELS_PER_BLOCK, TESTS_PER_BLOCK
from twosec.system.recogniser import System
from twosec.system.stored_features import FeatureLayout, StoredFeatures

MADE_BY = "system.sha256"
MODELS_IN_MEMORY = 2048


@dataclass(frozen=True, eq=False)
class FeatureSource:
    """The features of enrolment or test utterances: from archives if there are any, else from audio."""

    layout: FeatureLayout
    stored: StoredFeatures | None

    @classmethod
    def open(cls, system: System, role: Role, folder: Path | None, utterances: Sequence[Utterance]) -> Self:
        layout = FeatureLayout(system.extractor, role)
        if not folder:
            check_recordings(utterances)
        return cls(layout, StoredFeatures(folder, layout) if folder else None)

    def read(
        self, utterances: Iterable[Utterance], skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        if self.stored:
            return self.stored.of_utterances(utterances, skipped)
        return self.layout.extractor.of_utterances(utterances, self.layout.role == "enrolment", skipped)


def enroll_speakers(system_file: Path, data: DataDir, feats: Path | None, out: OutputDir, jobs: Jobs) -> str:
    """Write an archive with a model for each speaker, and return the summary line."""
    system = System.load(system_file)
    source = FeatureSource.open(system, "enrolment", feats, data.utterances)
    parts = jobs.map(
        _enroll_part, data.split(jobs.count), "enroll", system=system, source=source, folder=JOB_FOLDER
    )
    publish_archive(parts, out)
    (out.path / MADE_BY).write_text(file_sha256(system_file))
    skipped = {key: reason for part in parts for key, reason in part.skipped.items()}
    return f"{sum(len(part.rows) for part in parts)} speakers in {out.final}" + skipped_remark(skipped, out)


def score_tests(
    system_file: Path,
    models_dir: Path,
    data: DataDir,
    feats: Path | None,
    trials: Path | None,
    scores: OutputFile,
    notes: OutputDir,
    jobs: Jobs,
) -> str:
    """Score the `trials`, or else every test against every model, and return the summary line."""
    if not (models_dir / MADE_BY).exists() or (models_dir / MADE_BY).read_text() != file_sha256(system_file):
        raise UserError(f"the models in {models_dir} were not made by {system_file}; run steps/enroll.py")
    system, models = System.load(system_file), Archive(models_dir)
    wanted = _models_by_test(trials, models, data) if trials else None
    tests = [utterance for utterance in data.utterances if wanted is None or utterance.id in wanted]
    if any(system.is_from_calls(model).any() for model in models.values()):
        feats = None  # the tests must go through the telephone band first, which takes their audio
    source = FeatureSource.open(system, "test", feats, tests)
    parts = [
        (part, wanted and {test.id: wanted[test.id].tolist() for test in part}) for part in jobs.split(tests)
    ]
    results = jobs.map(
        _score_part, parts, "score", system=system, source=source, models_dir=models_dir, folder=JOB_FOLDER
    )
    skipped = {key: reason for _, _, reasons in results for key, reason in reasons.items()}
    if not (count := sum(count for _, count, _ in results)):
        raise UserError(f"no test can be scored{first_reasons(skipped)}")
    with scores.path.open("wb") as joined:
        for path, _, _ in results:
            with path.open("rb") as part:
                shutil.copyfileobj(part, joined)
    write_skipped(notes.path, skipped)
    return f"{count} scores in {scores.final}" + skipped_remark(skipped, notes)


def extract_vectors(system_file: Path, data: DataDir, feats: Path | None, out: OutputDir, jobs: Jobs) -> str:
    """Write an archive with a unit vector for each utterance, and return the summary line."""
    system = System.load(system_file)
    if not system.has_vectors:
        raise UserError(
            f"{system_file} gives no vectors; its --backend must be supervector, ivector or embedding"
        )
    if feats and system.gate:
        raise UserError(
            "one expert makes all the vectors, but the gate chose these features; leave out --feats"
        )
    stored = FeatureSource.open(system, "test", feats, data.utterances).stored
    parts = jobs.split(data.utterances)
    return publish_archive(
        jobs.map(_vector_part, parts, "vectors", system=system, stored=stored, folder=JOB_FOLDER), out
    )


def _vector_part(
    utterances: Sequence[Utterance], system: System, stored: StoredFeatures | None, folder: Path
) -> ArchivePart:
    skipped: dict[str, str] = {}

    def vectors() -> Iterator[tuple[str, Floats]]:
        if stored:
            for key, (features,) in stored.of_utterances(progress(utterances, "vectors"), skipped):
                yield key, system.vector_of(features)[None]
            return
        for utterance, speech in load_speech(
            progress(utterances, "vectors"), system.settings.shared, skipped
        ):
            with skipping(utterance, skipped):
                yield utterance.id, system.vector(speech)[None]

    return write_part(folder, vectors(), skipped)


def _enroll_part(data: DataDir, system: System, source: FeatureSource, folder: Path) -> ArchivePart:
    skipped: dict[str, str] = {}

    def raw_models() -> Iterator[tuple[str, list[Floats]]]:
        for speaker, utterances in progress(data.by_speaker().items(), "enrolment"):
            sessions = [copy for _, copies in source.read(utterances, skipped) for copy in copies]
            try:
                if not sessions:
                    raise UnusableAudio("none of its utterances can be used")
                yield speaker, system.raw_model(sessions)
            except UnusableAudio as error:
                skipped.setdefault(speaker, f"this speaker is not enrolled: {error}")

    def models() -> Iterator[tuple[str, Floats]]:
        if not system.fixed_size:  # an archive's matrices have one width, so each model is a column
            yield from ((speaker, system.with_moments([raw]).T) for speaker, raw in raw_models())
            return
        for block in batches(raw_models(), MODELS_PER_BLOCK):
            speakers, raw = zip(*block, strict=True)
            yield from zip(speakers, system.with_moments(raw)[:, None], strict=True)

    return write_part(folder, models(), skipped)


def _models_by_test(path: Path, models: Archive, data: DataDir) -> dict[str, Ints]:
    """For each test in the trial list, the places of its models in the archive."""
    trials = read_known_trials(path, {*models, *models.skipped}, data)
    places = {name: place for place, name in enumerate(models)}
    place_of = np.array([places.get(name, -1) for name in trials.models])[trials.model_of]
    order = np.lexsort((place_of, trials.test_of))
    groups = np.split(place_of[order], np.cumsum(np.bincount(trials.test_of))[:-1])
    return {test: group[group >= 0] for test, group in zip(trials.tests, groups, strict=True)}


def _score_part(
    part: tuple[Sequence[Utterance], dict[str, list[int]] | None],
    system: System,
    source: FeatureSource,
    models_dir: Path,
    folder: Path,
) -> tuple[Path, int, dict[str, str]]:
    (utterances, wanted), archive = part, Archive(models_dir)
    names, count = list(archive), 0
    skipped: dict[str, str] = {}

    tests = ((key, features) for key, (features,) in source.read(progress(utterances, "scores"), skipped))
    with (path := folder / "scores").open("wb") as file:
        for block in _blocks_of_tests(tests):
            ids, features = zip(*block, strict=True)
            lists = [wanted[key] if wanted else range(len(names)) for key in ids]
            model_of, test_of = (
                np.concatenate(lists).astype(int),
                np.repeat(range(len(ids)), [*map(len, lists)]),
            )
            needed, row_of = np.unique(model_of, return_inverse=True)
            scores = np.empty((len(needed), len(ids)))
            for rows in blocks(len(needed), MODELS_IN_MEMORY):
                scores[rows] = system.score_features(
                    stack_padded([archive[names[n]].ravel() for n in needed[rows]]), features
                )
            write_scores(folder / "block", TrialTable(names, ids, model_of, test_of, scores[row_of, test_of]))
            file.write((folder / "block").read_bytes())
            count += len(model_of)
    return path, count, skipped


def _blocks_of_tests(tests: Iterator[tuple[str, Features]]) -> Iterator[list[tuple[str, Features]]]:
    """Long tests come fewer at a time, so that a block's features fit in memory."""
    block: list[tuple[str, Features]] = []
    for test in tests:
        block.append(test)
        if len(block) == TESTS_PER_BLOCK or sum(features.seconds for _, features in block) > PIECE_SECONDS:
            yield block
            block = []
    if block:
        yield block
