"""Closed-set identification accuracy at each point of a GMM sweep, by test length and population."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Labels
from twosec.io.formats.results import SUMMARY_EXPERIMENTS, Result
from twosec.pipeline.gmm_sweep import Condition
from twosec.pipeline.gmm_sweep_scoring import Scored, SweepTests
from twosec.pipeline.result_rows import Measurement, ResultRows

BEST, MEAN = "best_on_test", "mean"


@dataclass(frozen=True)
class _Decisions:
    """The tests of one test set."""

    speakers: Labels
    correct: dict[int, Bools]
    """By number of Gaussians."""

    @property
    def mean_correct(self) -> Floats:
        return np.asarray(np.mean(list(self.correct.values()), axis=0))

    def speaker_accuracy(self, speakers: Labels, seed: int) -> Measurement:
        """Each speaker counts once, so that conditions with different numbers of tests can be paired."""
        correct = self.mean_correct
        means = np.array([correct[self.speakers == speaker].mean() for speaker in speakers])
        return Measurement(Measurement.mean(means, speakers, seed).replicates, len(correct), len(speakers))


def sweep_results(
    enrolled: list[str], scored: Mapping[Condition, Scored], settings: SweepTests
) -> list[Result]:
    """Accuracy at every point. With several sizes, also their mean, and the best of them on these very tests.

    Each condition's mean is compared, speaker by speaker, with the first that has as many training vectors.
    """
    results: list[Result] = []
    populations = settings.groups(enrolled)
    for population in populations[-1:] if settings.experiment in SUMMARY_EXPERIMENTS else populations:
        baselines: dict[tuple[int, str], _Decisions] = {}
        for condition, scores in scored.items():
            for test_set, decisions in _decide(scores, enrolled, population):
                parameters = asdict(condition) | {
                    "population": len(population),
                    "test_vectors": test_set.removesuffix("_vectors") if settings.test_vectors else "",
                }
                rows = ResultRows(settings.experiment, settings.system, test_set, settings.source, parameters)
                baseline = baselines.setdefault((condition.train_vectors, test_set), decisions)
                results += _accuracies(rows, decisions, baseline, settings.seed)
    return results


def _accuracies(rows: ResultRows, decisions: _Decisions, baseline: _Decisions, seed: int) -> Iterator[Result]:
    by_size: list[tuple[object, Bools | Floats]] = [*decisions.correct.items()]
    if len(by_size) > 1:
        by_size += [(MEAN, decisions.mean_correct), (BEST, max(decisions.correct.values(), key=np.sum))]
    for size, correct in by_size:
        accuracy = Measurement.mean(correct, decisions.speakers, seed)
        yield rows.with_parameters(gaussians=size).row("accuracy", accuracy)
    if baseline is not decisions and len(shared := np.intersect1d(decisions.speakers, baseline.speakers)):
        pair = decisions.speaker_accuracy(shared, seed), baseline.speaker_accuracy(shared, seed)
        yield rows.with_parameters(gaussians=MEAN).difference("accuracy", *pair)


def _decide(scored: Scored, enrolled: list[str], population: list[str]) -> Iterator[tuple[str, _Decisions]]:
    """Each test set that half the population has the speech for."""
    columns = np.flatnonzero(np.isin(enrolled, population))
    candidates = np.array(enrolled)[columns]
    speakers = np.array([test.speaker for test in scored.tests])
    test_sets = np.array([test.test_set for test in scored.tests])
    for test_set in dict.fromkeys(test_sets.tolist()):
        rows = np.flatnonzero((test_sets == test_set) & np.isin(speakers, population))
        if 2 * len(set(speakers[rows])) >= len(population):
            correct = {
                size: candidates[scores[np.ix_(rows, columns)].argmax(axis=1)] == speakers[rows]
                for size, scores in scored.scores.items()
            }
            yield test_set, _Decisions(speakers[rows], correct)
