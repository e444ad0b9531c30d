"""What the API answers. `twosec --json` prints these same fields."""

from dataclasses import dataclass, field
from typing import Literal, Self

from twosec.features.vad.quality import Quality
from twosec.io.data.utterance import Spans

Band = Literal["wideband", "telephone"]


@dataclass(frozen=True)
class Recording:
    """One channel of some audio, or one voice on it, and what screening found."""

    file: str
    channel: int | None
    start: float
    end: float | None
    quality: Quality | None = None
    """Of the part that was used: the stretches with speech, and a minute of them at most."""
    problem: str | None = None
    """Why nothing can be told from it."""
    voice: int | None = None
    """Its number, from 1, where the audio holds several voices."""
    turns: Spans | None = None
    """When that voice speaks, as (start, end) seconds. None where all of the channel was taken."""
    label: str | None = None
    label_file: str | None = None
    """The file beside the audio that gave the turns; `label` is the voice's name in it."""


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
class Finding:
    """One voice, or one passage of it, against one enrolled speaker."""

    recording: Recording
    decision: Literal["match", "possible", "no match", "cannot tell"]
    """Only a search says "possible": it would be a match, had nothing else been searched."""
    log10_lr: float | None = None
    band: Band | None = None


@dataclass(frozen=True)
class Comparison:
    recordings: list[Recording]
    decision: Literal["match", "no match", "cannot tell"]
    threshold: float | None = None
    log10_lr: float | None = None
    band: Band | None = None
    voices: list[Finding] = field(default_factory=list)
    """Where `verify` met several voices, each of them, best first. The fields above are the best one's."""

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


@dataclass(frozen=True)
class Search:
    name: str
    findings: list[Finding]
    """Every passage of every voice, best first."""
    left_out: list[Recording]
    threshold: float
    seconds: float
    """Of the audio that was searched."""


@dataclass(frozen=True)
class Voice:
    number: int
    channel: int | None
    seconds: float
    turns: Spans


@dataclass(frozen=True)
class Diarisation:
    file: str
    voices: list[Voice]
    seconds: float | None = None
    """The length of the whole file."""
    label_file: str | None = None
    """Where the turns were written."""
    problem: str | None = None
