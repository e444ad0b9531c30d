"""Phone times in CTM form, as Kaldi's ali-to-phones writes them: `utterance channel start length phone`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from twosec.io.text import read_lines, write_lines

PHONES = "phones.ctm"


class Phone(NamedTuple):
    start: float
    end: float
    label: str


def read_ctm(path: Path | str) -> dict[str, list[Phone]]:
    """Each utterance's phones, in order of time."""
    phones: dict[str, list[Phone]] = {}
    for line in read_lines(path):
        if line.text.startswith(";;"):
            continue
        try:
            key, _, start, length, label = line.text.split()[:5]
            phone = Phone(float(start), round(float(start) + float(length), 7), label.lower())
        except ValueError:
            raise line.unexpected("utterance channel start length phone") from None
        if not 0 <= phone.start <= phone.end < 1e9:
            raise line.error("a phone's start and length are seconds, from 0 up")
        phones.setdefault(key, []).append(phone)
    return {key: sorted(found) for key, found in phones.items()}


def write_ctm(path: Path | str, phones: Mapping[str, Sequence[Phone]]) -> None:
    write_lines(
        path,
        (
            f"{key} 1 {start:.7f} {end - start:.7f} {label}"
            for key in sorted(phones)
            for start, end, label in phones[key]
        ),
    )
