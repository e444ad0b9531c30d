"""Who speaks in which recording, from a CSV file as a spreadsheet or a person saved it."""

import csv
import re
import unicodedata
from collections.abc import Collection
from pathlib import Path

from twosec.errors import UserError, suggestion
from twosec.io.audio import AUDIO_SUFFIXES
from twosec.io.text import Line, read_typed_text

SEPARATORS = ",;\t|"
NOT_KNOWN = {"", "?", "-", "unknown", "n/a", "na", "#n/a"}

_RECORDING = re.compile(r"(recording|call|file|audio|wav|segment|utterance)s?[ _-]?(id|name)?")
_SPEAKER = re.compile(r"(speaker|spk|talker|person|identity)s?[ _-]?(id|name|label)?")

Row = tuple[Line, list[str]]


def read_truth(path: Path, recordings: Collection[str]) -> dict[str, str]:
    """The speaker of each of `recordings` that the file knows. Spellings that differ in case are one."""
    index = _index(recordings)
    rows, recording_column, speaker_column = _find_columns(path, index)
    truth: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, cells in rows:
        name, speaker = (_cell(cells, column) for column in (recording_column, speaker_column))
        if not (recording := _look_up(name, index)):
            sides = [call for call in recordings if _plain(call).startswith(f"{_stem(name)}-")]
            hint = f"; name one of {', '.join(sides)}" if sides else suggestion(name, recordings)
            raise line.error(f"{name!r} is not one of the calls{hint}")
        if speaker.casefold() not in NOT_KNOWN:
            speaker = spellings.setdefault(_folded(speaker), speaker)
            if truth.setdefault(recording, speaker) != speaker:
                raise line.error(f"{recording} is {speaker} here and {truth[recording]} above; remove one")
    if not truth:
        raise UserError(f"{path} gives no call a speaker; expected lines of `recording,speaker`")
    return truth


def _find_columns(path: Path, index: dict[str, str]) -> tuple[list[Row], int, int]:
    """The rows below any titles and headings, and the columns of the recording and the speaker."""
    # Not read_lines, which would strip the tab of an empty first cell.
    lines = [
        Line(path, number, text)
        for number, text in enumerate(read_typed_text(path).split("\n"), 1)
        if not text.lstrip('" ').startswith("# ")
    ]

    def named(rows: list[Row]) -> int:
        return sum(len(cells) > 1 and any(_look_up(cell, index) for cell in cells) for _, cells in rows)

    readings = [_split(lines, separator) for separator in SEPARATORS]
    rows = max(readings, key=named)
    for number, (_, cells) in enumerate(rows):
        recording, speaker = (
            [column for column, cell in enumerate(cells) if pattern.fullmatch(cell.casefold())]
            for pattern in (_RECORDING, _SPEAKER)
        )
        if len(recording) == len(speaker) == 1 and not named(rows[: number + 1]):
            return [row for row in rows[number + 1 :] if row[1] != cells], recording[0], speaker[0]
    if not named(rows):
        example = min(index.values())
        raise UserError(f"{path} names none of the calls; expected lines such as `{example},SPEAKER`")
    rows = rows[next(number for number, row in enumerate(rows) if named([row])) :]
    columns = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell})
    if len(columns) != 2:
        raise rows[0][0].error(f"found {len(columns)} columns; head two of them `recording` and `speaker`")
    columns.sort(key=lambda column: -sum(bool(_look_up(_cell(cells, column), index)) for _, cells in rows))
    return rows, columns[0], columns[1]


def _split(lines: list[Line], separator: str) -> list[Row]:
    """The rows that hold something. A quoted cell may span lines."""
    reader = csv.reader((f"{line.text}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(lines[reader.line_num - 1], [" ".join(cell.split()) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise lines[reader.line_num - 1].error(f"this is not CSV: {error}") from None
    return [row for row in rows if any(row[1])]


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _index(recordings: Collection[str]) -> dict[str, str]:
    """Each recording by its name, and by its plain form where no other has that."""
    alike: dict[str, list[str]] = {}
    for name in recordings:
        alike.setdefault(_plain(name), []).append(name)
    return {key: names[0] for key, names in alike.items() if len(names) == 1} | {n: n for n in recordings}


def _look_up(cell: str, index: dict[str, str]) -> str:
    return index.get(cell) or index.get(_plain(cell)) or index.get(_stem(cell), "")


def _stem(cell: str) -> str:
    """Without the folders and suffix of a path."""
    name = re.split(r"[/\\]", cell)[-1]
    stem, dot, suffix = name.rpartition(".")
    return _plain(stem if f"{dot}{suffix}".lower() in AUDIO_SUFFIXES else name)


def _plain(name: str) -> str:
    """Spreadsheets drop a number's leading zeros, and people type `_` or a space for `-`."""
    return re.sub(r"^0+(?=\d+$)", "", re.sub(r"[\s_-]+", "-", _folded(name)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
