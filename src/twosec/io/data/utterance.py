"""An utterance, and the `wav.scp` entry that says where its audio is."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from twosec.errors import UserError
from twosec.io.text import Line

Spans = tuple[tuple[float, float], ...]


@dataclass(frozen=True, slots=True)
class Utterance:
    id: str
    speaker: str
    source: str
    """A path, or a command that ends in `|`. Make it with `file_source`."""
    recording: str = ""
    """The id in wav.scp, where the utterance is a segment of a recording."""
    start: float = 0.0
    end: float | None = None
    channel: int | None = None
    """Counted from 0."""
    spans: Spans | None = None
    """The stretches to use, in seconds from `start`; None is all of it."""
    line: Line | None = field(default=None, compare=False, repr=False)
    """Where a data directory defined it, for messages."""
    channel_in_segments: bool = field(default=False, compare=False, repr=False)
    """Kaldi's programs take the channel only from there, so one that was read there is written there."""

    @property
    def recording_id(self) -> str:
        """Its key in wav.scp."""
        return self.recording or self.id

    @property
    def is_segment(self) -> bool:
        return self.recording not in ("", self.id) or self.start > 0 or self.end is not None

    def error(self, message: object) -> UserError:
        text = f"{self.id}: {message}"
        return self.line.error(text) if self.line else UserError(text)


def is_command(source: str) -> bool:
    return source.endswith("|")


def ark_offset(source: str) -> tuple[str, int | None]:
    """The file of an entry, and the offset if it is Kaldi's `file.ark:offset` and no file has that name."""
    match = ":" in source and re.fullmatch(r"(.+):([0-9]{1,18})", source)
    return (match[1], int(match[2])) if match and not os.path.lexists(source) else (source, None)


def file_source(path: Path | str) -> str:
    """The wav.scp entry for a file. A name that would be read as a command or an offset is quoted."""
    text = str(Path(path).absolute())
    if re.search(r"[\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029\ud800-\udfff]", text):
        raise UserError(f"{text!r} has a line break or bytes that aren't UTF-8 in its name; rename it")
    return f"cat {shlex.quote(text)} |" if re.search(r"(\||\s|:\d+)$", text) else text
