"""CSV files as a spreadsheet or a person saved them, and the names in their cells."""

import csv
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from twosec.io.text import Line, read_typed_text

SEPARATORS = ",;\t|"

Row = tuple[Line, list[str]]


def readings(path: Path) -> list[list[Row]]:
    """The rows as each of the separators would part them."""
    # Not read_lines, which would strip the tab of an empty first cell.
    lines = [
        Line(path, number, text)
        for number, text in enumerate(read_typed_text(path).split("\n"), 1)
        if not text.lstrip('" ').startswith("# ")
    ]
    return [_split(lines, separator) for separator in SEPARATORS]


def _split(lines: list[Line], separator: str) -> list[Row]:
    """The rows that hold something. A quoted cell may span lines."""
    reader = csv.reader((f"{line.text}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(lines[reader.line_num - 1], [" ".join(text.split()) for text in cells]) for cells in reader]
    except csv.Error as error:
        raise lines[reader.line_num - 1].error(f"this is not CSV: {error}") from None
    return [row for row in rows if any(row[1])]


def cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def name_index(recordings: Collection[str]) -> dict[str, str]:
    """Each recording by its name, and by its plain form where no other has that."""
    alike: dict[str, list[str]] = {}
    for name in recordings:
        alike.setdefault(plain(name), []).append(name)
    return {key: names[0] for key, names in alike.items() if len(names) == 1} | {n: n for n in recordings}


def plain(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and people type `_` or a space for `-`."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"[\s_-]+", "-", folded(name)))


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
