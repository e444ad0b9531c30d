"""Results as tables for a page or a terminal."""

from collections.abc import Sequence

from twosec.io.formats.results import Result, distinct, parameter_names, result_table, select
from twosec.report.page import Table

# Columns that `twosec.report.findings.gather` adds where rows can't be told apart without them.
SEED, RUN = "seed", "run"


def headline_table(results: Sequence[Result], experiment: str = "headline") -> Table:
    """A row a figure. Parameters are shown only if they tell rows apart, as after a swapped conf."""
    shown, labels = select(results, experiment=experiment), ["system", "test_set", "metric", "source"]
    parameters = parameter_names(shown)
    variety = result_table(shown, labels + parameters).groupby(labels).nunique().max()
    labels += [name for name in parameters if variety[name] > 1 or name == SEED]
    rows = [
        (*map(result.get, labels), figure_text(result.value), interval_text(result), result.trials)
        for result in shown
    ]
    header = [*(name.replace("_", " ") for name in labels), "value", "95 % interval", "trials"]
    return Table(header, rows, labels=len(labels))


def pivot(results: Sequence[Result], rows: Sequence[str], columns: str) -> Table:
    """The values, with a row for each combination of `rows` and a column for each of `columns`."""
    rows = [*rows, *marked_columns(results)]
    table = result_table(results, [*rows, columns]).assign(cell=[f"{result.value:.1f}" for result in results])
    cells = table.pivot_table("cell", rows, columns, aggfunc="last", fill_value="", sort=False)
    # Even unsorted, pandas would put rows with the same first label together.
    keys, names = table[rows].drop_duplicates(), distinct(results, columns)
    body = cells.reindex(keys.set_index(rows).index, columns=names)
    header = [name.replace("_", " ") for name in (*rows, *names)]
    return Table(
        header,
        [[*key, *row] for key, row in zip(keys.to_numpy(), body.to_numpy(), strict=True)],
        labels=len(rows),
    )


def marked_columns(results: Sequence[Result]) -> list[str]:
    return [name for name in parameter_names(results) if name in (SEED, RUN)]


def figure_text(value: float) -> str:
    """Two decimals; a figure that isn't defined is blank."""
    return "" if value != value else f"{value:.2f}"


def interval_text(result: Result) -> str:
    return f"{figure_text(result.low)} to {figure_text(result.high)}" if figure_text(result.low) else ""
