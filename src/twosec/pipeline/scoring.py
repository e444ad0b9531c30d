"""Scoring a data directory against stored models, over jobs: the listed trials, or else all of them."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from twosec.arrays import Bools, Floats, Ints, blocks, stack_padded
from twosec.errors import UnusableAudio, UserError, first_reasons
from twosec.io.archive import Archive
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import PIECE_SECONDS
from twosec.io.data.utterance import Utterance
from twosec.io.formats.trials import TrialTable, score_lines
from twosec.io.output import OutputDir, OutputFile
from twosec.io.output.fingerprint import file_sha256, fingerprint
from twosec.io.tables import write_skipped
from twosec.io.text import write_lines
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.pipeline.data_sets import read_known_trials
from twosec.pipeline.features import skipped_remark
from twosec.pipeline.systems import MADE_BY, OF_UTTERANCES, FeatureSource
from twosec.progress import progress
from twosec.system.extraction import Features
from twosec.system.part import TESTS_PER_BLOCK
from twosec.system.recogniser import System

MODELS_IN_MEMORY = 2048
MODEL_VALUES_IN_MEMORY = 2**26

Test = tuple[str, Features]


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
    if system.gate and any(system.is_from_calls(model.reshape(1, -1)).any() for model in models.values()):
        feats = None  # the tests must go through the telephone band first, which takes their audio
    source = FeatureSource.open(system, "test", feats, tests)
    parts = [(part, wanted and {test.id: wanted[test.id] for test in part}) for part in jobs.split(tests)]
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


def _models_by_test(path: Path, models: Archive, data: DataDir) -> dict[str, list[int]]:
    """For each test in the trial list, the places of its models in the archive."""
    trials = read_known_trials(path, {*models, *models.skipped}, data)
    places = {name: place for place, name in enumerate(models)}
    place_of = np.array([places.get(name, -1) for name in trials.models])[trials.model_of]
    order = np.lexsort((place_of, trials.test_of))
    order = order[place_of[order] >= 0]
    by_test: dict[str, list[int]] = {test: [] for test in trials.tests}
    for test, place in zip(trials.test_of[order].tolist(), place_of[order].tolist(), strict=True):
        by_test[trials.tests[test]].append(place)
    return by_test


def _score_part(
    part: tuple[Sequence[Utterance], dict[str, list[int]] | None],
    system: System,
    source: FeatureSource,
    models_dir: Path,
    folder: Path,
) -> tuple[Path, int, dict[str, str]]:
    (utterances, wanted), scorer = part, _BlockScorer(system, Archive(models_dir))
    embedded = _embedded(system, source, models_dir)
    tests = (
        (key, scorer.with_prepared(key, features) if key in embedded else features)
        for key, (features,) in source.read(progress(utterances, "scores"), scorer.skipped)
    )
    tables = (table for block in _blocks_of_tests(tests) for table in scorer.score(block, wanted))
    write_lines(folder / "scores", (line for table in tables for line in score_lines(table)))
    return folder / "scores", scorer.count, scorer.skipped


def _embedded(system: System, source: FeatureSource, models_dir: Path) -> frozenset[str]:
    """The tests whose vectors were extracted when the very same features were enrolled."""
    record, stored = models_dir / OF_UTTERANCES, source.stored
    if not (stored and stored.also_enrolled and record.exists() and system.experts[0].parts_holding_tests):
        return frozenset()
    is_same = record.read_text() == fingerprint(stored.enrolment.folder)
    return stored.also_enrolled if is_same else frozenset()


class _BlockScorer:
    def __init__(self, system: System, models: Archive) -> None:
        self._system, self._models, self._names = system, models, list(models)
        self.count = 0
        # A list of pairs asks for each model again and again, so those that fit are read only once.
        fits = system.fixed_size and len(models) * system.model_size <= MODEL_VALUES_IN_MEMORY
        self._held = np.empty((len(models) * fits, system.model_size), np.float32)
        self._is_held = np.zeros(len(self._held), bool)
        self.skipped: dict[str, str] = {}

    def with_prepared(self, key: str, test: Features) -> Features:
        if key not in self._models:
            return test
        return self._system.experts[0].with_prepared(test, self._models[key].ravel())

    def score(self, block: Sequence[Test], wanted: Mapping[str, list[int]] | None) -> list[TrialTable]:
        ids, features = zip(*block, strict=True)
        lists = [wanted[key] if wanted else range(len(self._names)) for key in ids]
        model_of, test_of = np.concatenate(lists).astype(int), np.repeat(range(len(ids)), [*map(len, lists)])
        needed, row_of = np.unique(model_of, return_inverse=True)
        is_listed = np.zeros((len(needed), len(ids)), bool)
        is_listed[row_of, test_of] = True
        try:
            scores = self._grid(needed, features, is_listed)
        except UnusableAudio as error:  # in reverse mode, a test may be too short to enrol
            if len(block) > 1:
                return [table for test in block for table in self.score([test], wanted)]
            self.skipped[ids[0]] = str(error)
            return []
        self.count += len(model_of)
        return [TrialTable(self._names, ids, model_of, test_of, scores[row_of, test_of])]

    def _grid(self, places: Ints, tests: Sequence[Features], is_listed: Bools) -> Floats:
        scores, first = np.empty(is_listed.shape), 0
        for models in self._blocks_of_models(places):
            rows = slice(first, first := first + len(models))
            scores[rows] = self._system.score_features(models, tests, is_listed[rows])
        return scores

    def _blocks_of_models(self, places: Ints) -> Iterator[Floats]:
        """Large models come fewer at a time, and one of them pads all the others to its size."""
        if len(self._held):
            for place in places[~self._is_held[places]].tolist():
                self._held[place] = self._models[self._names[place]].ravel()
            self._is_held[places] = True
            yield from (self._held[places[rows]] for rows in blocks(len(places), MODELS_IN_MEMORY))
            return
        block: list[Floats] = []
        longest = 0
        for place in places.tolist():
            model = self._models[self._names[place]].ravel()
            longest = max(longest, len(model))
            if block and (len(block) == MODELS_IN_MEMORY or len(block) * longest > MODEL_VALUES_IN_MEMORY):
                yield stack_padded(block)
                block, longest = [], len(model)
            block.append(model)
        if block:
            yield stack_padded(block)


def _blocks_of_tests(tests: Iterator[Test]) -> Iterator[list[Test]]:
    """Long tests come fewer at a time, so that a block's features fit in memory."""
    block: list[Test] = []
    seconds = 0.0
    for test in tests:
        block.append(test)
        if (seconds := seconds + test[1].seconds) > PIECE_SECONDS or len(block) == TESTS_PER_BLOCK:
            yield block
            block, seconds = [], 0.0
    if block:
        yield block
