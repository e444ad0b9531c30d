"""Trial lists and score files: ours and Kaldi's, with the value last, and VoxCeleb's, with it first.

    trials   model test target|nontarget     1|0 model test
    scores   model test score                score model test

A file of `model test score target|nontarget` serves as either. NIST's have the side, a or b, after the test,
and may have further columns; side b of a test is the test `TEST:b`. Lines are read in blocks and kept as
numbers, so memory follows the count of trials.
"""

import functools
import itertools
import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twosec.arrays import Bools, Floats, Ints, blocks
from twosec.errors import UserError
from twosec.io.text import Line, read_blocks, write_lines

MAX_TRIALS = 500_000_000

_TARGET_WORDS = ("target", "tgt", "1", "true")
_NONTARGET_WORDS = ("nontarget", "non-target", "imp", "0", "false")
_LABELS = dict.fromkeys(_TARGET_WORDS, 1.0) | dict.fromkeys(_NONTARGET_WORDS, 0.0)
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # U+3000 is the last that is
_LARGEST_SCORE = 1e100  # past this, sums and moments overflow
_MODEL_TITLES, _TEST_TITLES = ("model", "modelid"), ("test", "segment", "segmentid")
_SIDE_SUFFIXES = {"a": "", "A": "", "b": ":b", "B": ":b"}


@dataclass(frozen=True)
class TrialTable:
    """A value for each of some pairs of a model and a test: a score, or whether it is a target."""

    models: Sequence[str]
    tests: Sequence[str]
    model_of: Ints  # [trials], into `models`
    test_of: Ints
    values: NDArray[Any]
    lines: Ints | None = None  # where each trial stands in the file that it was read from

    @classmethod
    def from_grid(cls, models: Sequence[str], tests: Sequence[str], values: Floats | Bools) -> "TrialTable":
        """Every model against every test, from `values` [models, tests]."""
        model_of, test_of = np.indices((len(models), len(tests)), dtype=np.int32).reshape(2, -1)
        return cls(models, tests, model_of, test_of, values.ravel())

    def __len__(self) -> int:
        return len(self.values)

    def name(self, trial: int) -> str:
        return f"{self.models[self.model_of[trial]]} {self.tests[self.test_of[trial]]}"

    def subset(self, rows: Ints | Bools) -> "TrialTable":
        lines = None if self.lines is None else self.lines[rows]
        return TrialTable(
            self.models, self.tests, self.model_of[rows], self.test_of[rows], self.values[rows], lines
        )

    def pair_numbers(self) -> Ints:
        return self.model_of.astype(np.int64) * len(self.tests) + self.test_of

    def find(self, wanted: "TrialTable") -> Ints:
        """The row here of each of `wanted`'s trials, or -1 where there is none."""
        model_of = _positions(wanted.models, self.models)[wanted.model_of]
        test_of = _positions(wanted.tests, self.tests)[wanted.test_of]
        sought = replace(self, model_of=model_of, test_of=test_of).pair_numbers()
        sought[(model_of < 0) | (test_of < 0)] = -1
        pairs, possible = self.pair_numbers(), len(self.models) * len(self.tests)
        if possible <= 4 * len(self):  # a table of all pairs is small, and spares two sorts
            row_of_pair = np.full(possible + 1, -1, dtype=np.int32)
            row_of_pair[pairs] = np.arange(len(self))
            return row_of_pair[sought]
        order, sought_order = np.argsort(pairs), np.argsort(sought)  # a sorted search stays in the cache
        rows = np.empty(len(wanted), dtype=np.int64)
        rows[sought_order] = order.take(np.searchsorted(pairs[order], sought[sought_order]), mode="clip")
        rows[pairs[rows] != sought] = -1
        return rows


@dataclass(frozen=True)
class _Format:
    line: str
    value: str
    value_columns: tuple[int, ...]  # where the value may stand, the usual place first
    parse: Callable[[str], float]
    titles: tuple[str, ...]  # of the value's column


_SCORES = _Format("model test score", "a finite number such as -1.5", (2, 0), float, ("score", "llr"))
_TRIALS = _Format(
    "model test target|nontarget",
    "a label",
    (-1, 0),
    functools.lru_cache(lambda text: _LABELS[text.lower()]),
    ("label", "key", "is_target", "targettype"),
)


def read_scores(path: Path | str) -> TrialTable:
    return _read(Path(path), _SCORES)


def read_trials(path: Path | str) -> TrialTable:
    table = _read(Path(path), _TRIALS)
    return replace(table, values=table.values.astype(bool))


def joined_trials(tables: Sequence[TrialTable]) -> TrialTable:
    """Every pair once, with the value that it has first."""
    models = sorted({model for table in tables for model in table.models})
    tests = sorted({test for table in tables for test in table.tests})
    model_of = np.concatenate([_positions(table.models, models)[table.model_of] for table in tables])
    test_of = np.concatenate([_positions(table.tests, tests)[table.test_of] for table in tables])
    joined = TrialTable(models, tests, model_of, test_of, np.concatenate([table.values for table in tables]))
    return joined.subset(np.unique(joined.pair_numbers(), return_index=True)[1])


def write_scores(path: Path | str, scores: TrialTable) -> None:
    write_lines(path, score_lines(scores))


def score_lines(scores: TrialTable) -> Iterator[str]:
    return (f"{model} {test} {score:.9g}" for model, test, score in _rows(scores))


def write_trials(path: Path | str, trials: TrialTable) -> None:
    labels = ("nontarget", "target")
    write_lines(path, (f"{model} {test} {labels[is_target]}" for model, test, is_target in _rows(trials)))


def _rows(table: TrialTable) -> Iterator[tuple[str, str, Any]]:
    for rows in blocks(len(table), 2**16):
        models = map(table.models.__getitem__, table.model_of[rows].tolist())
        tests = map(table.tests.__getitem__, table.test_of[rows].tolist())
        yield from zip(models, tests, table.values[rows].tolist(), strict=True)


def _positions(names: Sequence[str], among: Sequence[str]) -> Ints:
    position = {name: number for number, name in enumerate(among)}
    return np.array([position.get(name, -1) for name in names], dtype=np.int32)


class _Block(NamedTuple):
    fields: list[str]  # of all its lines, which have the same number of them
    lines: Ints
    titles: list[str]

    @property
    def width(self) -> int:
        return len(self.fields) // len(self.lines)

    def column(self, number: int) -> list[str]:
        return self.fields[number % self.width :: self.width]

    def titled(self, titles: Sequence[str]) -> int | None:
        """The last such column, as that of an id may be titled `key` too."""
        return max((column for column, title in enumerate(self.titles) if title in titles), default=None)


class _Columns(NamedTuple):
    model: int
    test: int
    side: int | None
    value: int


def _read(path: Path, form: _Format) -> TrialTable:
    # Each new id takes the next number.
    models: dict[str, int] = defaultdict(itertools.count().__next__)
    tests: dict[str, int] = defaultdict(itertools.count().__next__)
    parts = []
    columns = None
    for block in _field_blocks(path, form):
        if columns is None:
            _check_size(path, block)
            columns = _find_columns(path, block, form)
        model_of = np.fromiter(map(models.__getitem__, block.column(columns.model)), np.int32)
        test_of = np.fromiter(map(tests.__getitem__, _test_ids(path, block, columns)), np.int32)
        values = _parse(block.column(columns.value), form)
        if not (usable := np.abs(values) < _LARGEST_SCORE).all():
            row = int(usable.argmin())
            found = block.column(columns.value)[row][:80]
            raise UserError(
                f"{path}:{block.lines[row]}: expected `{form.line}`, but {found!r} is not {form.value}"
            )
        parts.append((model_of, test_of, values, block.lines))
    if not parts:
        raise UserError(f"{path} is empty; expected lines of `{form.line}`")
    model_of, test_of, values, lines = map(np.concatenate, zip(*parts, strict=True))
    return _without_repeats(
        TrialTable(list(models), list(tests), model_of, test_of, values, lines), lines, path
    )


def _find_columns(path: Path, first: _Block, form: _Format) -> _Columns:
    """By their titles, or else by what the first lines hold."""
    model, test, value = map(first.titled, (_MODEL_TITLES, _TEST_TITLES, form.titles))
    if model is not None and test is not None and value is not None:
        return _Columns(model, test, first.titled(["side"]), value)
    has_sides = first.width > 3 and _SIDE_SUFFIXES.keys() >= set(first.column(2))
    if first.width > 4 and not has_sides:
        raise Line(path, int(first.lines[0]), " ".join(first.fields[: first.width])).unexpected(form.line)
    candidates = range(3, min(first.width, 5)) if has_sides else form.value_columns
    value = max(candidates, key=lambda column: _likeness(first.column(column), form))
    return _Columns(1, 2, None, 0) if value == 0 else _Columns(0, 1, 2 if has_sides else None, value)


def _test_ids(path: Path, block: _Block, columns: _Columns) -> Iterable[str]:
    if columns.side is None:
        return block.column(columns.test)
    sides = block.column(columns.side)
    for side in set(sides) - _SIDE_SUFFIXES.keys():
        raise UserError(f"{path}:{block.lines[sides.index(side)]}: the side is a or b, not {side[:80]!r}")
    return (test + _SIDE_SUFFIXES[side] for test, side in zip(block.column(columns.test), sides, strict=True))


def _check_size(path: Path, first: _Block) -> None:
    """Judged by the first lines, so that a refusal is quick."""
    line_bytes = (sum(map(len, first.fields)) + len(first.fields)) / len(first.lines)
    if (count := path.stat().st_size / line_bytes) > MAX_TRIALS:
        raise UserError(f"{path} has about {count:,.0f} lines, and the limit is {MAX_TRIALS:,}; split it")


def _field_blocks(path: Path, form: _Format) -> Iterator[_Block]:
    """Split at white space, or at the commas or semicolons of a spreadsheet, and skip column titles."""
    width, separator, titles = 0, "", list[str]()
    for first, text in read_blocks(path):
        if not width:
            separator = _separator(text.lstrip().partition("\n")[0])
        if separator:
            text = text.replace(separator, " ").replace('"', "")
        counts = _fields_per_line(text)
        rows, fields = np.flatnonzero(counts).astype(np.int32), text.split()
        if len(rows) and not width:
            opening = [field.lower() for field in fields[: counts[rows[0]]]]
            width = max(len(opening), 3)
            if len(opening) == width and _are_titles(opening):
                rows, fields, titles = rows[1:], fields[width:], opening
        for row in rows[counts[rows] != width].tolist():
            raise Line(path, first + row, text.split("\n")[row].strip()).unexpected(form.line)
        if len(rows):
            yield _Block(fields, first + rows, titles)


def _fields_per_line(text: str) -> Ints:
    """What str.split would find, without making a list for every line."""
    characters = np.frombuffer(f"\n{text}\n".encode("utf-32-le"), "<u4")
    in_field = ~_IS_SPACE.take(characters, mode="clip")
    before_fields = np.flatnonzero(in_field[1:] > in_field[:-1])
    return np.diff(np.searchsorted(before_fields, np.flatnonzero(characters == ord("\n"))))


def _separator(line: str) -> str:
    """The mark between a spreadsheet's cells, or "" if white space parts the fields."""
    for mark in ";,\t" if line.startswith('"') else ";,":
        cells = line.split(mark)
        if len(cells) > 2 and all(len(cell.split()) <= 1 for cell in cells):
            return mark
    return ""


def _are_titles(fields: list[str]) -> bool:
    has_value = any(np.isfinite(_parse(fields, form)).any() for form in (_SCORES, _TRIALS))
    return not has_value and not {*_SCORES.titles, *_TRIALS.titles}.isdisjoint(fields)


def _parse(texts: list[str], form: _Format) -> Floats:
    """NaN for a text that isn't a value."""
    try:
        return np.fromiter(map(form.parse, texts), np.float64, len(texts))
    except (KeyError, ValueError):
        return (
            np.concatenate([_parse([text], form) for text in texts])
            if len(texts) > 1
            else np.array([math.nan])
        )


def _likeness(texts: list[str], form: _Format) -> tuple[int, int]:
    """How much a column looks like the values. Ids may be numbers too, but not with a decimal point."""
    return int(np.isfinite(_parse(texts, form)).sum()), sum("." in text for text in texts)


def _without_repeats(table: TrialTable, lines: Ints, path: Path) -> TrialTable:
    pairs = table.pair_numbers()
    if np.diff(np.sort(pairs)).all():
        return table
    _, firsts, distinct = np.unique(pairs, return_index=True, return_inverse=True)
    for trial in np.flatnonzero(table.values != table.values[firsts][distinct]).tolist():
        earlier = lines[firsts[distinct[trial]]]
        conflict = f"the trial {table.name(trial)} has another value on line {earlier}"
        raise UserError(f"{path}:{lines[trial]}: {conflict}; keep one")
    repeats = len(table) - len(firsts)
    logging.getLogger(__name__).warning(
        f"{path}: {repeats} lines repeat earlier ones; each trial counts once"
    )
    return table.subset(np.sort(firsts))
