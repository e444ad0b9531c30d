"""Lines of text files, as people save them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError

NOTES = "notes.txt"
"""In a tool's output: sentences, one a line, that the report passes on to the user."""

# A spk2utt line holds every utterance of a speaker; this is room for a million long ids.
MAX_LINE_CHARACTERS = 64 * 2**20
BLOCK_CHARACTERS = 2**17


@dataclass(frozen=True, slots=True)
class Line:
    """A line with text on it, which knows where it stands."""

    path: Path
    number: int
    text: str

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}:{self.number}: {message}")

    def unexpected(self, form: str) -> UserError:
        shown = self.text if len(self.text) <= 80 else self.text[:77] + "..."
        return self.error(f"expected `{form}`, found {shown!r}")


def read_lines(path: Path) -> Iterator[Line]:
    """The lines that aren't blank, stripped. Any line ends and a byte-order mark are fine."""
    for first, block in read_blocks(path):
        for number, text in enumerate(block.split("\n"), first):
            if text := text.strip():
                yield Line(path, number, text)


def read_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """The text in blocks of whole lines, each with the number of its first line."""
    try:
        with path.open(encoding="utf-8-sig") as file:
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


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
