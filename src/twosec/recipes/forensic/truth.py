"""Who speaks in which recording, from a CSV file as a spreadsheet or a person saved it."""

import re
from collections.abc import Collection
from pathlib import Path

from twosec.errors import UserError, counted, suggestion
from twosec.io.audio import AUDIO_SUFFIXES
from twosec.io.formats.results import read_csv, write_csv
from twosec.io.output import OutputDir
from twosec.io.text import NOTES, read_lines, write_lines
from twosec.recipes.forensic.case import CALL, CALL_NAMES, QUESTIONED, Case
from twosec.recipes.forensic.spreadsheet import Row, cell, folded, name_index, plain, readings

TRUTH = "truth.csv"
NOT_KNOWN = {"", "?", "-", "unknown", "n/a", "na", "#n/a"}

_RECORDING = re.compile(r"(recording|call|file|audio|wav|segment|utterance)s?[ _-]?(id|name)?")
_SPEAKER = re.compile(r"(speaker|spk|talker|person|identity)s?[ _-]?(id|name|label)?")


def prepare_truth(case_dir: Path, voices_dir: Path, path: Path, out: OutputDir) -> str:
    """Write the truth in the one form that later tools read, and return the summary line."""
    case = Case.read(voices_dir)
    calls = [*map(case.name, case.having(CALL))]
    # Also those that can't be used, or that turned out to hold several voices.
    files = [line.text for line in read_lines(case_dir / CALL_NAMES)]
    truth = read_truth(path, {*calls, *files, *map(case.name, case.having(QUESTIONED))})
    truth = {call: truth[call] for call in calls if call in truth}
    write_csv(out.path / TRUTH, ("recording", "speaker"), truth.items())
    if missing := [call for call in calls if call not in truth]:
        write_lines(out.path / NOTES, [f"{path.name} gives no speaker for {', '.join(missing)}."])
    speakers = counted(len(set(truth.values())), "speaker")
    return f"{speakers} in {len(truth)} of {counted(len(calls), 'call')}, in {out.final}"


def prepared_truth(folder: Path | None) -> dict[str, str]:
    """Speakers by the names of calls."""
    return {row["recording"]: row["speaker"] for row in read_csv(folder / TRUTH)} if folder else {}


def read_truth(path: Path, recordings: Collection[str]) -> dict[str, str]:
    """The speaker of each of `recordings` that the file knows. Spellings that differ in case are one."""
    index = name_index(recordings)
    rows, recording_column, speaker_column = _find_columns(path, index)
    truth: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, cells in rows:
        name, speaker = (cell(cells, column) for column in (recording_column, speaker_column))
        if not (recording := _look_up(name, index)):
            sides = [call for call in recordings if plain(call).startswith(f"{_stem(name)}-")]
            hint = f"; name one of {', '.join(sides)}" if sides else suggestion(name, recordings)
            raise line.error(f"{name!r} is not one of the calls{hint}")
        if speaker.casefold() not in NOT_KNOWN:
            speaker = spellings.setdefault(folded(speaker), speaker)
            if truth.setdefault(recording, speaker) != speaker:
                raise line.error(f"{recording} is {speaker} here and {truth[recording]} above; remove one")
    if not truth:
        raise UserError(f"{path} gives no call a speaker; expected lines of `recording,speaker`")
    return truth


def _find_columns(path: Path, index: dict[str, str]) -> tuple[list[Row], int, int]:
    """The rows below any titles and headings, and the columns of the recording and the speaker."""

    def named(rows: list[Row]) -> int:
        return sum(len(cells) > 1 and any(_look_up(text, index) for text in cells) for _, cells in rows)

    rows = max(readings(path), key=named)
    for number, (_, cells) in enumerate(rows):
        recording, speaker = (
            [column for column, text in enumerate(cells) if pattern.fullmatch(text.casefold())]
            for pattern in (_RECORDING, _SPEAKER)
        )
        if len(recording) == len(speaker) == 1 and not named(rows[: number + 1]):
            return [row for row in rows[number + 1 :] if row[1] != cells], recording[0], speaker[0]
    if not named(rows):
        example = min(index.values())
        raise UserError(f"{path} names none of the calls; expected lines such as `{example},SPEAKER`")
    rows = rows[next(number for number, row in enumerate(rows) if named([row])) :]
    columns = sorted({column for _, cells in rows for column, text in enumerate(cells) if text})
    if len(columns) != 2:
        raise rows[0][0].error(f"found {len(columns)} columns; head two of them `recording` and `speaker`")
    columns.sort(key=lambda column: -sum(bool(_look_up(cell(cells, column), index)) for _, cells in rows))
    return rows, columns[0], columns[1]


def _look_up(text: str, index: dict[str, str]) -> str:
    return index.get(text) or index.get(plain(text)) or index.get(_stem(text), "")


def _stem(text: str) -> str:
    """Without the folders and suffix of a path."""
    name = re.split(r"[/\\]", text)[-1]
    stem, dot, suffix = name.rpartition(".")
    return plain(stem if f"{dot}{suffix}".lower() in AUDIO_SUFFIXES else name)
