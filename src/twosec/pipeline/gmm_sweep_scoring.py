"""Closed-set identification with the models of a GMM sweep, by test length and population."""

import functools
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.errors import UserError
from twosec.evaluation.intervals import Estimate, mean_interval
from twosec.evaluation.populations import Populations
from twosec.io.data.directory import DataDir
from twosec.io.formats.results import Result
from twosec.io.formats.trials import TrialTable, write_scores
from twosec.jobs.pool import Jobs
from twosec.models.gmm.bank import score_gmms
from twosec.pipeline.gmm_sweep import Condition, Frames, load_sweep
from twosec.progress import progress
from twosec.settings import option

SENTENCE, JOINED = "one_sentence", "joined_sentences"
BEST, MEAN = "best_on_test", "mean"


@dataclass(frozen=True)
class SweepTests(Populations):
    test_vectors: tuple[int, ...] = option(
        (),
        "cut each speaker's joined tests to these lengths; none tests each utterance, then all joined",
        minimum=1,
    )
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
    enrolled = list(next(iter(load_sweep(models).values())))
    speakers = [(key, [one.id for one in own]) for key, own in data.by_speaker().items() if key in enrolled]
    if not speakers:
        raise UserError(f"no test speaker has a model in {models}")
    parts = jobs.map(
        _score_part,
        jobs.split(speakers),
        "score",
        models=models,
        feats=list(feats),
        lengths=settings.test_vectors,
    )
    return enrolled, {
        condition: Scored(
            [test for part in parts for test in part[condition].tests],
            {size: np.vstack([part[condition].scores[size] for part in parts]) for size in first.scores},
        )
        for condition, first in parts[0].items()
    }


def write_sweep_scores(folder: Path, enrolled: list[str], scored: Mapping[Condition, Scored]) -> None:
    """A file a test set, for a sweep of one point."""
    points = [(one.tests, scores) for one in scored.values() for scores in one.scores.values()]
    if len(points) != 1:
        raise UserError(f"scores can be written for one condition and size, and this sweep has {len(points)}")
    tests, scores = points[0]
    for test_set in {test.test_set for test in tests}:
        rows = [row for row, test in enumerate(tests) if test.test_set == test_set]
        write_scores(
            folder / test_set,
            TrialTable.from_grid(enrolled, [tests[row].name for row in rows], scores[rows].T),
        )


def sweep_results(
    enrolled: list[str], scored: Mapping[Condition, Scored], settings: SweepTests
) -> list[Result]:
    """Accuracy at every point. With several sizes, also their mean, and the best of them on these very tests.

    Each condition's mean is compared, speaker by speaker, with the first that has as many training vectors.
    """
    results = []
    groups = settings.groups(enrolled)
    for group in groups[-1:] if settings.experiment == "headline" else groups:
        baselines: dict[tuple[int, str], dict[str, float]] = {}
        for condition, one in scored.items():
            for test_set, speakers, right in _outcomes(one, enrolled, group):
                mean = np.mean(list(right.values()), axis=0)
                outcomes: dict[object, Bools | Floats] = {**right}  # type: ignore[dict-item]
                if len(right) > 1:
                    outcomes |= {MEAN: mean, BEST: max(right.values(), key=np.sum)}
                figures = [
                    ("accuracy", size, mean_interval(hits, speakers, settings.seed))
                    for size, hits in outcomes.items()
                ]
                by_speaker = {
                    key: float(mean[np.equal(speakers, key)].mean()) for key in dict.fromkeys(speakers)
                }
                baseline = baselines.setdefault((condition.train_vectors, test_set), by_speaker)
                if baseline is not by_speaker and (gain := _paired(by_speaker, baseline, settings.seed)):
                    figures.append(("accuracy_difference", MEAN, gain))
                about = vars(condition) | {
                    "population": len(group),
                    "test_vectors": test_set.removesuffix("_vectors") if settings.test_vectors else "",
                }
                results += [
                    Result(
                        settings.experiment,
                        settings.system,
                        test_set,
                        metric,
                        *figure.percent(),
                        len(speakers),
                        settings.source,
                        about | {"gaussians": size},
                    )
                    for metric, size, figure in figures
                ]
    return results


def _outcomes(
    scored: Scored, enrolled: list[str], group: list[str]
) -> Iterator[tuple[str, list[str], dict[int, Bools]]]:
    """For each test set that half the group has the speech for: its speakers, and who was named rightly."""
    columns, members = np.flatnonzero(np.isin(enrolled, group)), set(group)
    for test_set in dict.fromkeys(test.test_set for test in scored.tests):
        rows = [
            row
            for row, test in enumerate(scored.tests)
            if test.test_set == test_set and test.speaker in members
        ]
        speakers = [scored.tests[row].speaker for row in rows]
        if 2 * len(set(speakers)) >= len(group):
            named = {
                size: columns[scores[rows][:, columns].argmax(axis=1)]
                for size, scores in scored.scores.items()
            }
            yield (
                test_set,
                speakers,
                {size: np.array(enrolled)[chosen] == speakers for size, chosen in named.items()},
            )


def _paired(ours: Mapping[str, float], baseline: Mapping[str, float], seed: int) -> Estimate | None:
    both = sorted(ours.keys() & baseline.keys())
    return mean_interval(np.array([ours[key] - baseline[key] for key in both]), both, seed) if both else None


def _score_part(
    speakers: Sequence[tuple[str, list[str]]], models: Path, feats: list[Path], lengths: tuple[int, ...]
) -> dict[Condition, Scored]:
    frames = Frames(feats)
    scored: dict[Condition, Scored] = {}
    # Neighbouring points mostly share their features.
    cut = functools.lru_cache(1)(lambda condition: _cut_pieces(speakers, frames, condition, lengths))
    for (condition, size), gmms in progress(load_sweep(models).items(), "models"):
        if condition.features not in frames.archives:
            raise UserError(
                f"{models} was trained on features named {condition.features}; give that folder too"
            )
        tests, pieces, covers = cut(condition)
        each = score_gmms([*gmms.values()], pieces) if pieces else np.empty(0)
        weights = np.array([len(piece) for piece in pieces])
        pooled = [np.average(each[cover], axis=0, weights=weights[cover]) for cover in covers]
        scored.setdefault(condition, Scored(tests, {})).scores[size] = np.reshape(
            pooled, (len(tests), len(gmms))
        )
    return scored


def _cut_pieces(
    speakers: Sequence[tuple[str, list[str]]], frames: Frames, condition: Condition, lengths: Sequence[int]
) -> tuple[list[Test], list[Floats], list[slice]]:
    """The tests, the pieces of speech between their edges, and each test's pieces. So overlaps score once."""
    tests: list[Test] = []
    pieces: list[Floats] = []
    covers: list[slice] = []
    for speaker, keys in speakers:
        utterances = frames.read(condition, keys)
        own = _cut_tests(speaker, {key: len(matrix) for key, matrix in utterances.items()}, lengths)
        edges = sorted({edge for test in own for edge in (test.first, test.end)})
        covers += (
            slice(*(len(pieces) + edges.index(edge) for edge in (test.first, test.end))) for test in own
        )
        pieces += np.split(np.vstack([*utterances.values()]), edges)[1:-1] if own else []
        tests += own
    return tests, pieces, covers


def _cut_tests(speaker: str, utterances: Mapping[str, int], lengths: Sequence[int]) -> list[Test]:
    total = sum(utterances.values())
    if lengths:
        return [
            Test(f"{length}_vectors", f"{speaker}-{first:06d}", speaker, first, first + length)
            for length in sorted(set(lengths))
            for first in range(0, total - length + 1, length)
        ]
    bounds = itertools.pairwise(itertools.accumulate(utterances.values(), initial=0))
    alone = [Test(SENTENCE, key, speaker, *rows) for key, rows in zip(utterances, bounds, strict=True)]
    return [*alone, Test(JOINED, f"{speaker}-joined", speaker, 0, total)] if alone else []
