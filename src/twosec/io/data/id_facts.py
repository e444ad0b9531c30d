"""Speakers, sexes and lengths from whichever tables some data directories have. No audio is needed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from twosec.errors import UserError
from twosec.io.datadir_reader import FORMS, parse_gender, parse_segment, parse_times
from twosec.io.tables import Entry, read_table


@dataclass(frozen=True)
class IdFacts:
    speakers: dict[str, str] = field(default_factory=dict)
    """By utterance."""
    sexes: dict[str, str] = field(default_factory=dict)
    """`m` or `f` by speaker."""
    seconds: dict[str, float] = field(default_factory=dict)
    """By utterance, from utt2dur or else segments."""

    @classmethod
    def read(cls, folders: Iterable[Path]) -> "IdFacts":
        facts = cls()
        for folder in folders:
            if not folder.is_dir():
                raise UserError(f"{folder} is not a data directory")
            facts.speakers.update({key: entry.value for key, entry in _entries(folder / "utt2spk")})
            facts.sexes.update({key: parse_gender(entry) for key, entry in _entries(folder / "spk2gender")})
            for key, entry in _entries(folder / "segments"):
                _, start, end, _ = parse_segment(entry)
                if end is not None:
                    facts.seconds[key] = round(end - start, 6)  # or 2 s could fall short of 2
            for key, entry in _entries(folder / "utt2dur"):
                facts.seconds[key] = parse_times(entry, [entry.value])[0]
        return facts

    def speaker(self, key: str) -> str:
        """A model's id is a speaker's, unless it is an utterance's."""
        return self.speakers.get(key, key)

    def sex(self, key: str) -> str:
        return self.sexes.get(self.speaker(key), "")


def _entries(path: Path) -> Iterable[tuple[str, Entry]]:
    return read_table(path, FORMS.get(path.name, "utterance seconds")).items() if path.exists() else ()
