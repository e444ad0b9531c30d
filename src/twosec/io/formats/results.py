"""results.csv: one row a figure."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from twosec.errors import UserError
from twosec.io.text import read_lines

RESULTS = "results.csv"
COLUMNS = ("experiment", "system", "test_set", "metric", "value", "low", "high", "trials", "source")

# A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe comes first.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


@dataclass(frozen=True)
class Result:
    experiment: str
    system: str
    test_set: str
    metric: str
    value: float
    low: float = math.nan
    high: float = math.nan
    trials: int = 0
    source: str = ""
    parameters: Mapping[str, object] = field(default_factory=dict)
    """The experiment's own columns. They come back from a file as text."""

    def get(self, column: str) -> str:
        """Any column, as text."""
        return str(getattr(self, column) if column in COLUMNS else self.parameters.get(column, ""))


def select(results: Iterable[Result], **wanted: object) -> list[Result]:
    """The results whose columns have these values."""
    return [one for one in results if all(one.get(column) == str(value) for column, value in wanted.items())]


def distinct(results: Iterable[Result], column: str) -> list[str]:
    """The values of a column, in the order in which they first appear."""
    return list(dict.fromkeys(one.get(column) for one in results))


def write_results(path: Path, results: Sequence[Result]) -> None:
    own = list(dict.fromkeys(name for one in results for name in one.parameters))
    rows = (
        [*(getattr(one, name) for name in COLUMNS), *(one.parameters.get(name, "") for name in own)]
        for one in results
    )
    write_csv(path, [*COLUMNS, *own], rows)


def read_results(path: Path) -> list[Result]:
    results = []
    for cells in read_csv(path):
        try:
            experiment, system, test_set, metric, *figures, trials, source = map(cells.pop, COLUMNS)
            value, low, high = (float(text or "nan") for text in figures)
            own = {name: text for name, text in cells.items() if text}
            results.append(
                Result(experiment, system, test_set, metric, value, low, high, int(trials), source, own)
            )
        except (KeyError, ValueError):
            raise UserError(
                f"{path} is not a results file of twosec; remove it and run its stage again"
            ) from None
    return results


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a table that `write_csv` wrote."""
    header, *rows = [*csv.reader(line.text for line in read_lines(path))] or [[]]
    return [{name: text.removeprefix("'") for name, text in zip(header, row, strict=False)} for row in rows]


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Any table for a spreadsheet. Text stays text, and NaN is an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    text = str(value)
    is_number = text.removeprefix("-").replace(".", "", 1).isdecimal()
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_number else text
