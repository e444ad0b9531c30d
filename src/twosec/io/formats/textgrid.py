"""Praat's TextGrid files, long or short.

By Praat's manual, the data are the free-standing numbers and the quoted texts. Everything else is comment,
which is all that tells the two forms apart.
"""

import re
from collections import deque
from pathlib import Path

from twosec.errors import UserError
from twosec.io.text import read_typed_text

Interval = tuple[float, float, str]

_TOKEN = re.compile(
    r"""
    "(?P<text>(?:[^"]++|"")*+)"
    | (?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?)(?![^\s!])
    | ![^\n]*
    | \[[^]\n]{0,20}]
    | [^\s"=\[]+
    """,
    re.VERBOSE,
)


def read_interval_tiers(path: Path | str) -> dict[str, list[Interval]]:
    """The labelled intervals of each tier, from 0 s on. A second tier called `name` becomes `name_2`."""
    tokens = _Tokens(path)
    if not tokens.text().startswith("ooTextFile") or tokens.text() != "TextGrid":
        raise tokens.error("its first lines don't say so")
    tokens.numbers(2)
    tiers: dict[str, list[Interval]] = {}
    for _ in range(int(tokens.numbers(1)[0])):
        is_interval_tier, name = tokens.text() == "IntervalTier", tokens.text()
        size, entries = tokens.numbers(3)[2], list[tuple[list[float], str]]()
        while len(entries) < size or tokens.has_number():
            entries.append((tokens.numbers(2 if is_interval_tier else 1), tokens.text().strip()))
        if not is_interval_tier:
            continue
        for (start, end), _ in entries:
            if end < start:
                raise UserError(
                    f"{path}: in the tier {name}, the interval from {start:g} s ends before it starts"
                )
        unique = next(
            key for n in range(1, len(tiers) + 2) if (key := f"{name}_{n}" if n > 1 else name) not in tiers
        )
        tiers[unique] = [(max(start, 0), end, label) for (start, end), label in entries if label and end > 0]
    return tiers


class _Tokens:
    def __init__(self, path: Path | str) -> None:
        self._path = path
        self._left: deque[str | float] = deque(
            float(match["number"]) if match["number"] else match["text"].replace('""', '"')
            for match in _TOKEN.finditer(read_typed_text(path))
            if match.lastgroup
        )

    def has_number(self) -> bool:
        return bool(self._left) and isinstance(self._left[0], float)

    def numbers(self, count: int) -> list[float]:
        return [float(self._next(float, "a number")) for _ in range(count)]

    def text(self) -> str:
        return str(self._next(str, "a quoted text"))

    def error(self, fault: str) -> UserError:
        return UserError(
            f"{self._path} is not a TextGrid, or not a whole one ({fault}); save it from Praat as text"
        )

    def _next(self, kind: type, expected: str) -> str | float:
        if not self._left or not isinstance(self._left[0], kind):
            raise self.error(
                f"expected {expected}, found {f'{self._left[0]!r:.40}' if self._left else 'its end'}"
            )
        return self._left.popleft()
