"""Scoring tests of each length against the models of a GMM sweep."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.evaluation.populations import Populations
from twosec.io.data.directory import DataDir
from twosec.io.formats.trials import TrialTable, write_scores
from twosec.jobs.pool import Jobs
from twosec.pipeline.gmm_sweep import Condition, Frames, load_sweep
from twosec.progress import progress
from twosec.settings import option

SENTENCE, JOINED = "one_sentence", "joined_sentences"


@dataclass(frozen=True)
class SweepTests(Populations):
    test_vectors: tuple[int, ...] = option(
        (),
        "cut each speaker's joined tests to these lengths; none tests each utterance, then all joined",
        minimum=1,
    )
    test_set: str = option("", "test each utterance alone, and call the tests this")
    experiment: str = option("sweep", "its name in the results")
    system: str = option("gmm", "its name in the results")
    source: str = option("", "the corpus's name in the results")


class Test(NamedTuple):
    test_set: str
    name: str
    speaker: str
    first: int
    end: int
    """Rows of the speaker's joined frames."""


@dataclass(frozen=True)
class Scored:
    """One condition's tests."""

    tests: list[Test]
    scores: dict[int, Floats]
    """[tests, speakers] by number of Gaussians."""


def score_sweep(
    models: Path, data: DataDir, feats: Sequence[Path], settings: SweepTests, jobs: Jobs
) -> tuple[list[str], dict[Condition, Scored]]:
    """The enrolled speakers, and their scores under each condition."""
    enrolled = load_sweep(models).speakers
    speakers = [
        (speaker, [utterance.id for utterance in utterances])
        for speaker, utterances in data.by_speaker().items()
        if speaker in enrolled
    ]
    if not speakers:
        raise UserError(f"no test speaker has a model in {models}")
    parts = jobs.map(
        _score_part, jobs.split(speakers), "score", models=models, feats=list(feats), settings=settings
    )
    return enrolled, {
        condition: Scored(
            [test for part in parts for test in part[condition].tests],
            {size: np.vstack([part[condition].scores[size] for part in parts]) for size in first.scores},
        )
        for condition, first in parts[0].items()
    }


def write_sweep_scores(folder: Path | str, enrolled: list[str], scored: Mapping[Condition, Scored]) -> None:
    """A file a test set, for a sweep of one point."""
    folder = Path(folder)
    points = [(point.tests, scores) for point in scored.values() for scores in point.scores.values()]
    if len(points) != 1:
        raise UserError(f"scores can be written for one condition and size, and this sweep has {len(points)}")
    tests, scores = points[0]
    for test_set in {test.test_set for test in tests}:
        rows = [row for row, test in enumerate(tests) if test.test_set == test_set]
        write_scores(
            folder / test_set,
            TrialTable.from_grid(enrolled, [tests[row].name for row in rows], scores[rows].T),
        )


def _score_part(
    speakers: Sequence[tuple[str, list[str]]], models: Path, feats: list[Path], settings: SweepTests
) -> dict[Condition, Scored]:
    frames = Frames(feats)
    scored: dict[Condition, Scored] = {}
    # Neighbouring points mostly share their features.
    cut = functools.lru_cache(1)(lambda condition: _cut_pieces(speakers, frames, condition, settings))
    for (condition, size), gmms in progress(load_sweep(models).models.items(), "models"):
        if condition.features not in frames.archives:
            raise UserError(
                f"{models} was trained on features named {condition.features}; give that folder too"
            )
        tests, pieces, covers = cut(condition)
        each = gmms.score(pieces) if pieces else np.empty(0)
        weights = np.array([len(piece) for piece in pieces])
        pooled = [np.average(each[cover], axis=0, weights=weights[cover]) for cover in covers]
        scored.setdefault(condition, Scored(tests, {})).scores[size] = np.reshape(
            pooled, (len(tests), len(gmms.gmms))
        )
    return scored


def _cut_pieces(
    speakers: Sequence[tuple[str, list[str]]], frames: Frames, condition: Condition, settings: SweepTests
) -> tuple[list[Test], list[Floats], list[slice]]:
    """The tests, the pieces of speech between their edges, and each test's pieces. So overlaps score once."""
    tests: list[Test] = []
    pieces: list[Floats] = []
    covers: list[slice] = []
    for speaker, keys in speakers:
        utterances = frames.read(condition, keys)
        speaker_tests = _cut_tests(
            speaker, {key: len(matrix) for key, matrix in utterances.items()}, settings
        )
        edges = sorted({edge for test in speaker_tests for edge in (test.first, test.end)})
        covers += (
            slice(*(len(pieces) + edges.index(edge) for edge in (test.first, test.end)))
            for test in speaker_tests
        )
        pieces += np.split(np.vstack([*utterances.values()]), edges)[1:-1] if speaker_tests else []
        tests += speaker_tests
    return tests, pieces, covers


def _cut_tests(speaker: str, utterances: Mapping[str, int], settings: SweepTests) -> list[Test]:
    total = sum(utterances.values())
    if settings.test_vectors:
        return [
            Test(f"{length}_vectors", f"{speaker}-{first:06d}", speaker, first, first + length)
            for length in sorted(set(settings.test_vectors))
            for first in range(0, total - length + 1, length)
        ]
    bounds = itertools.pairwise(itertools.accumulate(utterances.values(), initial=0))
    test_set = settings.test_set or SENTENCE
    alone = [Test(test_set, key, speaker, *rows) for key, rows in zip(utterances, bounds, strict=True)]
    return (
        [*alone, Test(JOINED, f"{speaker}-joined", speaker, 0, total)]
        if alone and not settings.test_set
        else alone
    )
