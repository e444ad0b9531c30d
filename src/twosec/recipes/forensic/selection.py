"""Narrowing the reference by a table that has a row for each of its speakers."""

import unicodedata
from collections.abc import Collection
from pathlib import Path

from twosec.errors import UserError
from twosec.recipes.forensic.spreadsheet import cell, name_index, plain, readings

_SYNONYMS = {"gender": "sex"}
_SEXES = {"male": "m", "man": "m", "female": "f", "woman": "f"}


def select_speakers(table: Path | None, select: str, speakers: Collection[str]) -> set[str]:
    """`select` is COLUMN=VALUE,... A speaker needs one of the values that are given for each column."""
    if not table:
        raise UserError("--select needs speakers.csv in the reference's folder, or --reference-table")
    wanted: dict[str, set[str]] = {}
    for condition in select.split(","):
        column, equals, value = (text.strip() for text in condition.partition("="))
        if not (column and equals and value):
            raise UserError(f"--select takes COLUMN=VALUE, such as sex=f,accent=north; not {condition!r}")
        wanted.setdefault(_column(column), set()).add(_value(_column(column), value))
    facts = _read_facts(table, speakers, wanted)
    chosen = {name for name in speakers if all(facts[name][column] in wanted[column] for column in wanted)}
    if not chosen:
        found = (
            f"{column} is {', '.join(sorted({row[column] for row in facts.values()}))}" for column in wanted
        )
        raise UserError(f"no reference speaker has {select}; in {table}, {'; '.join(found)}")
    return chosen


def _read_facts(
    table: Path, speakers: Collection[str], columns: Collection[str]
) -> dict[str, dict[str, str]]:
    """Each speaker's values in those columns. Title rows, and rows of other people, are passed over."""
    index = name_index(speakers)
    headed = [
        (headings, rows[number + 1 :])
        for rows in readings(table)
        for number, (_, cells) in enumerate(rows)
        if len(cells) > 1 and set(columns) <= set(headings := [*map(_column, cells)])
    ]
    if not headed:
        raise UserError(f"{table} needs a header with a column of speakers and with {', '.join(columns)}")
    headings, rows = headed[0]

    def speaker(cells: list[str], place: int) -> str | None:
        return index.get(cell(cells, place)) or index.get(plain(cell(cells, place)))

    names = max(range(len(headings)), key=lambda place: len({speaker(cells, place) for _, cells in rows}))
    facts: dict[str, dict[str, str]] = {}
    for line, cells in rows:
        values = {column: _value(column, cell(cells, headings.index(column))) for column in columns}
        if (name := speaker(cells, names)) and facts.setdefault(name, values) != values:
            raise line.error(f"{name} has other values above; keep one row")
    if missing := sorted(set(speakers) - set(facts)):
        raise UserError(f"{table} has no row for the reference's {', '.join(missing[:5])}; add one for each")
    return facts


def _column(heading: str) -> str:
    return _SYNONYMS.get(plain(heading), plain(heading))


def _value(column: str, text: str) -> str:
    value = plain(unicodedata.normalize("NFKC", text).rstrip("."))
    return _SEXES.get(value, value) if column == "sex" else value
