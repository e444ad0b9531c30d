"""Who says which phrase in each recording of a corpus, and whether it is for enrolment."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError
from twosec.io.audio import open_audio
from twosec.io.audio.finding import audio_files
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.output.fingerprint import file_sha256
from twosec.io.tables import speaker_id, utterance_id

LAYOUT = "enroll/SPEAKER/PHRASE_* and test/SPEAKER/PHRASE_*"
FSDD_ENROLLED_TAKES = 3
WIDEST_RATE, NARROWEST_RATE = 16000, 8000

_FSDD_NAME = re.compile(r"(?P<phrase>\d)_(?P<speaker>[^_]+)_(?P<take>\d+)")


@dataclass(frozen=True)
class Take:
    speaker: str
    phrase: str
    enrols: bool
    path: Path
    name: str

    @property
    def model(self) -> str:
        """A model is of one speaker saying one phrase."""
        return f"{speaker_id(self.speaker)}-{speaker_id(self.phrase)}"

    @property
    def id(self) -> str:
        return utterance_id(self.speaker, f"{speaker_id(self.phrase)}-{self.name}")

    def as_utterance(self, speaker: str) -> Utterance:
        return Utterance(self.id, speaker, file_source(self.path))


def read_takes(corpus: Path) -> list[Take]:
    has_layout = (corpus / "enroll").is_dir() and (corpus / "test").is_dir()
    takes = _folder_takes(corpus) if has_layout else _fsdd_takes(corpus)
    _check_speaker_names(takes)
    _check_tests_are_new(takes)
    return takes


def common_rate(takes: Sequence[Take]) -> tuple[int, list[Take]]:
    """The rate that the systems work at, and the takes that hold it down. Stage 2 lists unreadable ones."""
    narrow = []
    for take in takes:
        with suppress(UserError), open_audio(take.path) as audio:
            if NARROWEST_RATE <= audio.rate < WIDEST_RATE:
                narrow.append(take)
    return NARROWEST_RATE if narrow else WIDEST_RATE, narrow


def _folder_takes(corpus: Path) -> list[Take]:
    takes = []
    for use in ("enroll", "test"):
        if not (files := audio_files(corpus / use)):
            raise UserError(f"{corpus / use} holds no audio; expected {LAYOUT}")
        for path in files:
            *folders, stem = (
                _composed(part) for part in path.relative_to(corpus / use).with_suffix("").parts
            )
            phrase, mark, rest = stem.partition("_")
            if not (folders and phrase.strip() and mark):
                raise UserError(f"{path} names no {'phrase' if folders else 'speaker'}; expected {LAYOUT}")
            name = "-".join([use, *folders[1:], rest])
            takes.append(Take(folders[0], phrase.strip().casefold(), use == "enroll", path, name))
    return takes


def _fsdd_takes(corpus: Path) -> list[Take]:
    takes = [
        Take(name["speaker"], name["phrase"], int(name["take"]) < FSDD_ENROLLED_TAKES, path, name["take"])
        for path in audio_files(corpus)
        if (name := _FSDD_NAME.fullmatch(path.stem))
    ]
    if not takes:
        raise UserError(
            f"{corpus} has neither {LAYOUT}, nor the Free Spoken Digit Dataset's DIGIT_SPEAKER_TAKE.wav"
        )
    return takes


def _composed(name: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def _check_speaker_names(takes: Sequence[Take]) -> None:
    """One person under two spellings would be their own impostor."""
    spellings: dict[str, str] = {}
    for take in takes:
        other = spellings.setdefault(re.sub(r"[\s_-]", "", take.speaker).casefold(), take.speaker)
        if other != take.speaker:
            raise UserError(
                f"{take.path}: is {take.speaker!r} the speaker {other!r}? Name them alike, or further apart"
            )


def _check_tests_are_new(takes: Sequence[Take]) -> None:
    enrolled = {file_sha256(take.path): take for take in takes if take.enrols and take.path.stat().st_size}
    for take in takes:
        if not take.enrols and (twin := enrolled.get(file_sha256(take.path))):
            raise UserError(f"{take.path} is a copy of {twin.path}, which is enrolled; remove one")
