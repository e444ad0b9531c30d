"""Paired tests between runs that swap a conf, each against the first.

Runs under one seed resample the speakers alike, so their stored replicates subtract into a paired test.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twosec.io.formats.results import Result
from twosec.pipeline.result_rows import Measurement, ResultRows
from twosec.report.page import Table
from twosec.report.tables import figure_text, interval_text


@dataclass(frozen=True)
class Run:
    """What one call of an evaluation tool wrote."""

    name: str
    tool: str
    written_at: int
    results: list[Result]
    seeds: list[str]
    """For each result."""


@dataclass(frozen=True)
class ConfPair:
    result: Result
    baseline: Result
    difference: Result
    seed: str


def pair_confs(runs: Sequence[Run]) -> list[ConfPair]:
    """Each figure that has replicates, against the figure in the same place of the oldest run like it."""
    baselines: dict[object, tuple[Run, Result]] = {}
    pairs: dict[object, ConfPair] = {}
    for run in sorted(runs, key=lambda run: run.written_at):
        for place, result, seed in _places(run):
            first_run, baseline = baselines.setdefault(place, (run, result))
            if result != baseline:  # else the swap doesn't touch this system
                pair = _pair(result, baseline, run, first_run, seed)
                pairs.setdefault((place, pair.result.system, result.value), pair)
    return list(pairs.values())


def comparison_table(pairs: Sequence[ConfPair]) -> Table:
    rows = [
        (
            pair.result.system,
            pair.baseline.system,
            pair.result.test_set,
            pair.result.metric,
            figure_text(pair.result.value),
            figure_text(pair.baseline.value),
            f"{pair.difference.value:+.2f}",
            interval_text(pair.difference),
            f"{float(pair.difference.get('p_value')):.3f}",
        )
        for pair in pairs
    ]
    figures = ("value", "first's", "difference", "95 % interval", "p")
    return Table(("system", "against the first", "test set", "metric", *figures), rows, labels=4)


def _places(run: Run) -> Iterator[tuple[object, Result, str]]:
    """Systems are named after their confs, so they are matched by their order within a test set."""
    counts: Counter[object] = Counter()
    for result, seed in zip(run.results, run.seeds, strict=True):
        if result.replicates is not None:
            test = result.experiment, result.test_set, result.metric, result.get("population")
            counts[test] += 1
            yield (run.tool, seed, result.speakers, len(result.replicates), test, counts[test]), result, seed


def _pair(result: Result, baseline: Result, run: Run, first_run: Run, seed: str) -> ConfPair:
    name, baseline_name = _name(result, baseline, run), _name(baseline, result, first_run)
    rows = ResultRows("paired", name, result.test_set, result.source, {"baseline": baseline_name})
    difference = rows.difference(result.metric, _measurement(result), _measurement(baseline))
    return ConfPair(replace(result, system=name), replace(baseline, system=baseline_name), difference, seed)


def _name(result: Result, other: Result, run: Run) -> str:
    """The system, with whatever else tells it from the other."""
    differing = [result.get(name) for name in result.parameters if result.get(name) != other.get(name)]
    if not differing and result.system == other.system:
        differing = [run.name]
    return ", ".join([result.system, *differing])


def _measurement(result: Result) -> Measurement:
    return Measurement(np.asarray(result.replicates), result.trials, result.speakers)
