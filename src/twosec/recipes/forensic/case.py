"""A case as one data directory, in which every voice of every file is a speaker of its own.

More tables say what each recording is. Nothing here knows who speaks in the calls.

    utt2name    as the user knows it
    utt2role    `call`, `known`, `questioned` or `reference SPEAKER`
    utt2file    the name of its file, which several voices may share
    utt2voice   its channel's letter, then its label if it has one
    utt2turns   where its turns come from: one of the words below, then any label file's name
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from twosec.errors import UserError, counted
from twosec.io.data.directory import DataDir
from twosec.io.datadir_reader import read_data_dir
from twosec.io.tables import speaker_id

CALL, KNOWN, QUESTIONED, REFERENCE = "call", "known", "questioned", "reference"
# LABELLED turns are one voice's. MARKED ones are speech, of however many voices.
LABELLED, MARKED, DIARISED, WHOLE = "labelled", "marked", "diarised", "whole"
TABLES = ("utt2name", "utt2role", "utt2file", "utt2voice", "utt2turns")
INPUTS, CALL_NAMES = "inputs.csv", "calls.txt"


@dataclass(frozen=True)
class Case:
    data: DataDir

    @classmethod
    def read(cls, folder: Path) -> Self:
        data = read_data_dir(folder)
        if not set(TABLES) <= data.tables.keys():
            raise UserError(f"{folder} is not a case; make one with local/prepare_data.py")
        return cls(data)

    def having(self, *roles: str) -> list[str]:
        return [key for role in roles for key in self.data.tables["utt2role"] if self.role(key) == role]

    def role(self, key: str) -> str:
        return self.data.tables["utt2role"][key].split()[0]

    def name(self, key: str) -> str:
        return self.data.tables["utt2name"][key]

    def file(self, key: str) -> str:
        return self.data.tables["utt2file"][key]

    def voice(self, key: str) -> tuple[str, str]:
        """Its channel's letter, and its label."""
        letter, _, label = self.data.tables["utt2voice"][key].partition(" ")
        return letter, label

    def turns_origin(self, key: str) -> tuple[str, str]:
        """How its turns were found, and in which label file."""
        origin, _, file = self.data.tables["utt2turns"][key].partition(" ")
        return origin, file

    def reference_speaker(self, key: str) -> str:
        return self.data.tables["utt2role"][key].removeprefix(f"{REFERENCE} ")

    def summary(self) -> str:
        counts = {role: len(self.having(role)) for role in (CALL, KNOWN, QUESTIONED, REFERENCE)}
        nouns = {role: role if role == CALL else f"{role} recording" for role in counts}
        return ", ".join(counted(count, nouns[role]) for role, count in counts.items() if count)


def recording_key(role: str, name: str) -> str:
    return "-".join([role, *map(speaker_id, name.replace("/", "-").split("-"))])
