"""Kaldi's tables, one `id value` a line, and the ids that go in them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from twosec.io.text import Line, read_lines, write_lines

SKIPPED = "skipped.txt"
"""The table, in a tool's output, of what it could not use and why."""


class Entry(NamedTuple):
    value: str
    line: Line


def read_table(path: Path | str, form: str = "id value", *, allow_repeats: bool = False) -> dict[str, Entry]:
    """Entries by id. `form` names the fields for messages; if it ends in `...`, the value may be empty.

    An id that stands twice is an error, unless `allow_repeats` is set and both lines say the same.
    """
    table: dict[str, Entry] = {}
    for line in read_lines(path):
        fields = line.text.split(None, 1)
        if len(fields) < 2 and not form.endswith("..."):
            raise line.unexpected(form)
        entry = tuple.__new__(Entry, (fields[1] if len(fields) > 1 else "", line))  # twice as fast as Entry()
        first = table.setdefault(fields[0], entry)
        if first is not entry and not (allow_repeats and first.value.split() == entry.value.split()):
            raise line.error(f"{fields[0]} already stands on line {first.line.number}; remove or rename one")
    return table


def read_values(path: Path | str, form: str = "id value") -> dict[str, str]:
    return {key: entry.value for key, entry in read_table(path, form).items()}


def write_table(path: Path | str, table: Mapping[str, object]) -> None:
    """Sorted as Kaldi wants: code point order is the byte order of UTF-8."""
    write_lines(path, (" ".join(f"{key} {table[key]}".splitlines()).rstrip() for key in sorted(table)))


def write_skipped(folder: Path | str, reasons: Mapping[str, str]) -> None:
    if reasons:
        write_table(Path(folder, SKIPPED), reasons)


def speaker_id(name: str) -> str:
    """An id for any name. Distinct names keep distinct ids, and every character sorts after `-`."""
    return re.sub(r"[^\w.]", lambda odd: "".join(f"={byte:02X}" for byte in _bytes(odd[0])), name)


def utterance_id(speaker: str, name: str) -> str:
    """`speaker-name` from two raw names, so that utterances sort in the order of their speakers."""
    return "-".join([speaker_id(speaker), *map(speaker_id, name.split("-"))])


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
