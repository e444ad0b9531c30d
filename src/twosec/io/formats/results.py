"""results.csv, one row a figure, and the replicates kept beside it for paired tests between runs."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.text import read_lines

if TYPE_CHECKING:
    import pandas as pd

RESULTS = "results.csv"
COLUMNS = ("experiment", "system", "test_set", "metric", "value", "low", "high", "trials", "source")

SHORT_TESTS = "short_tests"
SUMMARY_EXPERIMENTS = ("headline", SHORT_TESTS)
"""Their rows are printed, and compared between confs."""
_REPLICATES, _KIND, _VERSION = "replicates.npz", "replicates", 1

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
    """The experiment's extra columns. They come back from a file as text."""
    replicates: Floats | None = field(default=None, compare=False, repr=False)
    """The figure in each resample of its `speakers`, for paired tests. Neither is in results.csv."""
    speakers: int = field(default=0, compare=False, repr=False)

    def get(self, column: str) -> str:
        """Any column, as text."""
        return str(getattr(self, column) if column in COLUMNS else self.parameters.get(column, ""))


def result_table(results: Iterable[Result], columns: Sequence[str]) -> "pd.DataFrame":
    """These columns as text, a row a result. A parameter that a result lacks is empty."""
    import pandas as pd

    cells = [[result.get(column) for column in columns] for result in results]
    return pd.DataFrame(cells, columns=list(columns), dtype=object)


def select(results: Sequence[Result], **wanted: object) -> list[Result]:
    """The results whose columns have these values."""
    table = result_table(results, list(wanted))
    matches = table.eq([str(value) for value in wanted.values()]).all(axis="columns")
    return [results[row] for row in table.index[matches]]


def distinct(results: Iterable[Result], column: str) -> list[str]:
    """The values of a column, in the order in which they first appear."""
    return list(result_table(results, [column])[column].unique())


def parameter_names(results: Iterable[Result]) -> list[str]:
    return list(dict.fromkeys(name for result in results for name in result.parameters))


def save_results(folder: Path | str, results: Sequence[Result]) -> None:
    """Write results.csv, and the replicates of the rows that are compared between confs."""
    write_results(Path(folder, RESULTS), results)
    rows = [
        row
        for row, result in enumerate(results)
        if result.experiment in SUMMARY_EXPERIMENTS and result.replicates is not None
    ]
    arrays = {
        "rows": np.array(rows, dtype=int),
        "speakers": np.array([results[row].speakers for row in rows]),
        "replicates": np.array([results[row].replicates for row in rows]),
    }
    if rows:
        save_arrays(Path(folder, _REPLICATES), _KIND, _VERSION, arrays)


def load_results(folder: Path | str) -> list[Result]:
    results = read_results(Path(folder, RESULTS))
    if Path(folder, _REPLICATES).exists():
        arrays = load_arrays(Path(folder, _REPLICATES), _KIND, _VERSION)
        for row, speakers, replicates in zip(
            arrays["rows"], arrays["speakers"], arrays["replicates"], strict=True
        ):
            results[row] = replace(results[row], replicates=replicates, speakers=int(speakers))
    return results


def write_results(path: Path | str, results: Sequence[Result]) -> None:
    extra = parameter_names(results)
    rows = (
        [*(getattr(result, name) for name in COLUMNS), *(result.parameters.get(name, "") for name in extra)]
        for result in results
    )
    write_csv(path, [*COLUMNS, *extra], rows)


def read_results(path: Path | str) -> list[Result]:
    results = []
    for cells in read_csv(path):
        try:
            experiment, system, test_set, metric, *figures, trials, source = map(cells.pop, COLUMNS)
            value, low, high = (float(text or "nan") for text in figures)
            extra = {name: text for name, text in cells.items() if text}
            results.append(
                Result(experiment, system, test_set, metric, value, low, high, int(trials), source, extra)
            )
        except (KeyError, ValueError):
            raise UserError(
                f"{path} is not a results file of twosec; remove it and run its stage again"
            ) from None
    return results


def read_csv(path: Path | str) -> list[dict[str, str]]:
    """The rows of a table that `write_csv` wrote."""
    header, *rows = [*csv.reader(line.text for line in read_lines(path))] or [[]]
    return [{name: text.removeprefix("'") for name, text in zip(header, row, strict=False)} for row in rows]


def write_csv(path: Path | str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        _write_rows(file, header, rows)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    _write_rows(text := io.StringIO(), header, rows)
    return text.getvalue()


def _write_rows(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Any table for a spreadsheet. Text stays text, and NaN is an empty cell."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    text = str(value)
    is_number = text.removeprefix("-").replace(".", "", 1).isdecimal()
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not is_number else text
