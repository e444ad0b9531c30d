"""Finding TIMIT's sentences: in LDC's tree, its re-uploads and NLTK's sample."""

import re
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError
from twosec.io.audio import AUDIO_SUFFIXES
from twosec.io.folders import visible_files
from twosec.io.formats.ctm import Phone
from twosec.io.text import read_lines

LABEL_RATE = 16000

_SENTENCE = re.compile(r"s[aix][0-9]+")
# LDC has DR1/FCJF0, and NLTK dr1-fcjf0. The first letter of a speaker's name is their sex.
_SPEAKER = re.compile(r"(?:.*/)?(?:dr(?P<dialect>[1-8])[-_/])?(?P<name>[mf][a-z]{3}[0-9])")


@dataclass(frozen=True)
class Sentence:
    speaker: str
    dialect: str
    """`1` to `8`, or empty where the tree doesn't say."""
    name: str
    audio: Path | None
    labels: Path | None

    @property
    def id(self) -> str:
        return f"{self.speaker}-{self.name}"


def find_sentences(corpus: Path) -> list[Sentence]:
    """Each sentence once, whatever the letter case and however many copies of it the tree holds."""
    files: dict[tuple[str, str], list[Path]] = {}
    dialects: dict[str, str] = {}
    for path in visible_files(corpus.absolute()):
        name = path.name.lower().partition(".")[0]
        if _SENTENCE.fullmatch(name) and (folder := _SPEAKER.fullmatch(path.parent.as_posix().lower())):
            files.setdefault((folder["name"], name), []).append(path)
            dialects[folder["name"]] = folder["dialect"] or dialects.get(folder["name"], "")
    if not files:
        raise UserError(f"{corpus} holds no TIMIT sentences, such as DR1/FCJF0/SA1.WAV or dr1-fcjf0/sa1.wav")

    def original(paths: list[Path], suffixes: frozenset[str]) -> Path | None:
        """SA1.WAV rather than its conversion, SA1.WAV.wav."""
        return min(
            (path for path in paths if path.suffix.lower() in suffixes),
            key=lambda path: len(path.name),
            default=None,
        )

    return [
        Sentence(
            speaker,
            dialects[speaker],
            name,
            original(paths, AUDIO_SUFFIXES),
            original(paths, frozenset({".phn"})),
        )
        for (speaker, name), paths in sorted(files.items())
    ]


def read_phn(path: Path) -> list[Phone]:
    phones: list[Phone] = []
    for line in read_lines(path):
        fields = line.text.split()
        if len(fields) != 3 or not all(field.isdecimal() and len(field) < 12 for field in fields[:2]):
            raise line.unexpected("first_sample end_sample phone")
        phone = Phone(int(fields[0]) / LABEL_RATE, int(fields[1]) / LABEL_RATE, fields[2].lower())
        if phone.end < phone.start:
            raise line.error("the phone ends before it starts")
        phones.append(phone)
    return sorted(phones)
