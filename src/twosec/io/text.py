"""Lines of text files, as people save them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from twosec.errors import UserError

NOTES = "notes.txt"
"""In a tool's output: sentences, one a line, that the report passes on to the user."""

# A spk2utt line holds every utterance of a speaker; this is room for a million long ids.
MAX_LINE_CHARACTERS = 64 * 2**20
BLOCK_CHARACTERS = 2**17
MAX_TYPED_BYTES = 2**28


class Line(NamedTuple):
    """A line with text on it, which knows where it stands."""

    path: Path
    number: int
    text: str

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}:{self.number}: {message}")

    def unexpected(self, form: str) -> UserError:
        shown = self.text if len(self.text) <= 80 else self.text[:77] + "..."
        return self.error(f"expected `{form}`, found {shown!r}")


def read_lines(path: Path | str) -> Iterator[Line]:
    """The lines of UTF-8 that aren't blank, stripped. Any line ends and a byte-order mark are fine."""
    for first, block in read_blocks(path):
        yield from _lines(Path(path), block, first)


def read_typed_lines(path: Path | str) -> Iterator[Line]:
    return _lines(Path(path), read_typed_text(path), 1)


def read_typed_text(path: Path | str) -> str:
    """A file from a spreadsheet, Praat or an editor: UTF-16 with its mark, UTF-8, or else Windows-1252."""
    from bs4.dammit import UnicodeDammit

    try:
        if Path(path).stat().st_size > MAX_TYPED_BYTES:
            raise UserError(f"{path} is past the limit of {MAX_TYPED_BYTES // 2**20} MB for labels; split it")
        content = Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"can't read {path}: {error.strerror}") from None
    text = content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if "\0" in (text := text or ""):
        raise UserError(f"{path} is not text; save it as UTF-8, and a spreadsheet as CSV")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _lines(path: Path, block: str, first: int) -> Iterator[Line]:
    for number, text in enumerate(block.split("\n"), first):
        if text := text.strip():
            yield tuple.__new__(Line, (path, number, text))  # twice as fast as Line()


def read_blocks(path: Path | str) -> Iterator[tuple[int, str]]:
    """The text in blocks of whole lines, each with the number of its first line."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            number = 1
            while block := file.read(BLOCK_CHARACTERS):
                rest = file.readline(MAX_LINE_CHARACTERS)
                last = number + block.count("\n")
                if len(rest) == MAX_LINE_CHARACTERS:
                    raise UserError(f"{path}:{last}: a line is at most {MAX_LINE_CHARACTERS} characters")
                if "\0" in (block := block + rest):
                    raise UserError(f"{path} is not UTF-8 text; save it as UTF-8")
                yield number, block
                number = last + 1
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise UserError(f"can't read {path}: {error.strerror}") from None


def write_lines(path: Path | str, lines: Iterable[str]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
