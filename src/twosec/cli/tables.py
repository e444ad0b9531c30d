"""The answers of `twosec` as CSV tables, a row a voice or passage. Times are in seconds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twosec.api.results import Identification, Linking, Recording, Search
from twosec.errors import UserError

Table = Iterator[Sequence[object]]
"""The header, then the rows."""

PLACE = ("file", "channel", "start", "end")


def check_writable(path: Path) -> None:
    """Before the long work. A slip of the shell must not put a table in place of a recording or a store."""
    if not path.parent.is_dir() or path.is_dir():
        raise UserError(f"can't write {path}: give a file's name in a folder that exists")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if not file.read(100).startswith(",".join(PLACE).encode()):
                raise UserError(f"{path} is not a table that twosec wrote; name another file, or remove it")


def search(result: Search) -> Table:
    yield *PLACE, "log10_lr", "decision"
    yield from (
        (*_place(found.recording), _number(found.log10_lr), found.decision) for found in result.findings
    )
    yield from ((*_place(recording), "", "cannot tell") for recording in result.left_out)


def identifications(results: Sequence[Identification]) -> Table:
    yield *PLACE, "log10_lr", "decision", "speaker", "closest", "voice", "problem"
    for result in results:
        ratio, closest = (
            (result.ranking[0].log10_lr, result.ranking[0].name) if result.ranking else (None, "")
        )
        answer = _number(ratio), result.decision, result.speaker or "", closest
        yield *_place(result.recording), *answer, result.recording.voice or "", result.recording.problem or ""


def linking(result: Linking) -> Table:
    yield *PLACE, "group", "voice", "problem"
    for number, group in [*enumerate(result.groups, 1), ("", result.left_out)]:
        yield from ((*_place(item), number, item.voice or "", item.problem or "") for item in group)


def _place(recording: Recording) -> tuple[object, ...]:
    turns = recording.turns or ((recording.start, recording.end),)
    name = recording.file.encode(errors="backslashreplace").decode()
    return name, recording.channel or 1, _number(turns[0][0]), _number(turns[-1][1])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
