"""What the API answers. `twosec --json` prints these same fields."""

from dataclasses import dataclass
from typing import Literal, Self

from twosec.features.vad.quality import Quality

Band = Literal["wideband", "telephone"]


@dataclass(frozen=True)
class Recording:
    """One channel of some audio, and what screening found."""

    file: str
    channel: int | None
    start: float
    end: float | None
    quality: Quality | None = None
    """Of the part that was used: the stretches with speech, and a minute of them at most."""
    problem: str | None = None
    """Why nothing can be told from it."""


@dataclass(frozen=True)
class Candidate:
    name: str
    log10_lr: float
    """How much likelier the speech is from this speaker than from a random one of the model's population."""
    band: Band


@dataclass(frozen=True)
class Identification:
    recording: Recording
    decision: Literal["match", "unknown", "cannot tell"]
    speaker: str | None
    threshold: float | None
    """The log10 ratio that a match needed."""
    ranking: list[Candidate]
    """Best first; empty where nothing can be told."""


@dataclass(frozen=True)
class Comparison:
    recordings: list[Recording]
    decision: Literal["match", "no match", "cannot tell"]
    threshold: float | None = None
    log10_lr: float | None = None
    band: Band | None = None

    @classmethod
    def of(cls, recordings: list[Recording], log10_lr: float, band: Band, threshold: float) -> Self:
        return cls(recordings, "match" if log10_lr >= threshold else "no match", threshold, log10_lr, band)


@dataclass(frozen=True)
class Speaker:
    name: str
    recordings: int
    speech_seconds: float
    bands: list[Band]


@dataclass(frozen=True)
class Enrolment:
    name: str
    speaker: Speaker | None
    """As now enrolled; None if no recording could be used, which leaves the store as it was."""
    recordings: list[Recording]


@dataclass(frozen=True)
class Linking:
    groups: list[list[Recording]]
    """One for each speaker found."""
    left_out: list[Recording]
    threshold: float | None
    population: str
