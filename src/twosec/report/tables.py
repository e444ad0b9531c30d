"""Results as tables for a page or a terminal."""

import re
from collections.abc import Iterable, Sequence

from twosec.io.formats.results import Result, distinct, parameter_names, result_table, select
from twosec.pipeline.result_rows import DIFFERENCE
from twosec.report.page import Table

# Columns that `twosec.report.findings.gather` adds where rows can't be told apart without them.
SEED, RUN = "seed", "run"
HIGHER_IS_BETTER = ("accuracy", "f_measure")


def headline_table(results: Sequence[Result], experiment: str = "headline") -> Table:
    """A row a figure, best first. Parameters are shown only if they tell rows apart, as after a swap."""
    shown, labels = select(results, experiment=experiment), ["system", "test_set", "metric", "source"]
    parameters = parameter_names(shown)
    variety = result_table(shown, labels + parameters).groupby(labels).nunique().max()
    labels += [name for name in parameters if variety[name] > 1 or name == SEED]
    rows = [
        (
            *map(result.get, labels),
            figure_text(result.value, result.metric),
            interval_text(result),
            result.trials,
        )
        for result in sorted(shown, key=best_first)
    ]
    header = [*(name.replace("_", " ") for name in labels), "value", "95 % interval", "trials"]
    return Table(header, rows, labels=len(labels))


def pivot(results: Sequence[Result], rows: Sequence[str], columns: str) -> Table:
    """The values, with a row for each combination of `rows` and a column for each of `columns`, sorted."""
    rows = [*rows, *marked_columns(results)]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for result in results:
        cells.setdefault(tuple(map(result.get, rows)), {})[result.get(columns)] = f"{result.value:.1f}"
    names = sorted(distinct(results, columns), key=natural_order)
    body = [[*key, *(row.get(name, "") for name in names)] for key, row in cells.items()]
    return sorted_table([name.replace("_", " ") for name in (*rows, *names)], body, len(rows))


def sorted_table(header: Sequence[str], rows: Iterable[Sequence[object]], labels: int) -> Table:
    """In the order of its first `labels` columns."""
    return Table(header, sorted(rows, key=lambda row: [natural_order(cell) for cell in row[:labels]]), labels)


def natural_order(cell: object) -> list[str | float]:
    """A key that sorts numbers by size, also within names: 8 before 20, and f16_4 before f16_10."""
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", str(cell).lower())
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def best_first(result: Result) -> tuple[list[str | float], str, float]:
    """A key that ranks the systems within each test set and metric."""
    sign = -1 if result.metric.endswith(HIGHER_IS_BETTER) else 1
    return natural_order(result.test_set), result.metric, sign * result.value


def finding(difference: Result) -> str:
    """What a paired difference shows."""
    if difference.low > 0 or difference.high < 0:
        gains = (difference.low > 0) == difference.metric.removesuffix(DIFFERENCE).endswith(HIGHER_IS_BETTER)
        return "better" if gains else "worse"
    return "within chance" if interval_text(difference) else ""


def marked_columns(results: Sequence[Result]) -> list[str]:
    return [name for name in parameter_names(results) if name in (SEED, RUN)]


def figure_text(value: float, metric: str = "") -> str:
    """Two decimals, or three for a detection cost. A figure that isn't defined is blank."""
    return "" if value != value else f"{value:.{3 if 'dcf' in metric else 2}f}"


def interval_text(result: Result) -> str:
    low, high = (figure_text(value, result.metric) for value in (result.low, result.high))
    return f"{low} to {high}" if low else ""
