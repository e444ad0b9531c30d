"""Hand-made segmentations: Praat TextGrids, RTTM files and Audacity labels, as who speaks when."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twosec.errors import UserError
from twosec.io.data.utterance import Spans
from twosec.io.formats.textgrid import Interval, read_interval_tiers
from twosec.io.text import Line, read_typed_lines
from twosec.settings import Settings, option

SUFFIXES = (".textgrid", ".rttm", ".txt", ".lab")
MOST_SPEAKERS = 6

Turns = dict[tuple[str, str], list[tuple[float, float]]]
"""An RTTM's turns as they are written, by speaker and channel."""

# In casework, the person whom nobody can name is the one who matters most.
_UNKNOWN_SPEAKER = re.compile(r"\?+|unk|[\[<]?(unknown|unidentified)\b.*", re.I)
_NOT_SPEECH = re.compile(
    r"|sil|silent|silence|sp|spn|pau|pause|noise|music|overlap|non[ _-]?speech"
    r"|h?#|[_-]+|(?!.(unknown|unidentified))(\[.*\]|<.*>)",
    re.I,
)
_JUST_SPEECH = re.compile(r"speech|sounding|voiced?|vowel|(sound|label)? ?\d*", re.I)
_SPEAKER_LABEL = re.compile(r"[A-Z]|(?i:(speaker|spk|talker|caller|voice|s)[ _-]?(\d+|[ _-][a-z]))")
_SPEAKER_TIER = re.compile(r"(speaker|spk|talker|turn)s?", re.I)
_RTTM_TAIL = re.compile(r"( (<NA>|-?\d*\.\d+)){1,2}$", re.I)
_SIDES = (
    re.compile(r"a|l|left|ch(annel)?[ _-]?[1a]", re.I),
    re.compile(r"b|r|right|ch(annel)?[ _-]?[2b]", re.I),
)

# A tier with this share of its time inside a longer tier annotates the same speech, as words and phones do.
_SAME_SPEECH = 0.9


@dataclass(frozen=True)
class TurnSettings(Settings):
    labels: str = option(
        "auto",
        "labels name speakers, or only mark speech; auto goes by how they look",
        choices=("auto", "speakers", "speech"),
    )
    tier: str = option("", "the one TextGrid tier to read; else all")


@dataclass(frozen=True)
class Voice:
    label: str
    """Empty where the file marks speech and names no speaker."""
    spans: Spans
    channel: int | None = None
    """From 0, where the file says."""


def read_voices(path: Path | str, settings: TurnSettings, channels: int = 1) -> list[Voice]:
    """From a TextGrid or Audacity's labels, for audio with that many channels."""
    if (path := Path(path)).suffix.lower() != ".textgrid":
        return _by_label("", list(_audacity_intervals(path)), settings)
    tiers = _textgrid_tiers(path, settings.tier)
    if turns := [name for name in tiers if _SPEAKER_TIER.fullmatch(name)]:
        tiers = {turns[0]: tiers[turns[0]]}
    voices = [_voice(name, intervals) for name, intervals in tiers.items()]
    distinct: list[Voice] = []
    for voice in sorted(voices, key=lambda voice: -total_seconds(voice.spans)):
        is_side = channels > 1 and voice.channel is not None
        if voice.spans and (is_side or not any(_lies_within(voice, other) for other in distinct)):
            distinct.append(voice)
    if len(distinct) == 1 and distinct[0].channel is None:
        return _by_label(distinct[0].label, tiers[distinct[0].label], settings)
    return distinct


def read_rttm(path: Path | str) -> dict[str, list[Voice]]:
    """By the file that each line names."""
    return {name: _rttm_voices(speakers) for name, speakers in read_rttm_turns(path).items()}


def read_rttm_turns(path: Path | str) -> dict[str, Turns]:
    turns: dict[str, Turns] = {}
    for line in read_typed_lines(path):
        fields = line.text.split()
        if len(fields) < 8 and not line.text.startswith((";", "#")):
            raise line.unexpected("SPEAKER file channel start duration <NA> <NA> speaker <NA> <NA>")
        if fields[0].upper() == "SPEAKER":
            name, channel, start, duration, speaker = _rttm_turn(fields, line)
            spans = turns.setdefault(name, {}).setdefault((speaker, channel), [])
            spans.append((start, start + duration))
    return turns


def merged(spans: Iterable[tuple[float, float]]) -> Spans:
    """In order and apart, without the empty ones."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif end > start:
            joined.append((start, end))
    return tuple(joined)


def total_seconds(spans: Spans) -> float:
    return float(np.diff(np.reshape(spans, (-1, 2))).sum())


def _rttm_turn(fields: list[str], line: Line) -> tuple[str, str, float, float, str]:
    """File, channel, start, duration and speaker. Names may hold spaces, so `<NA> <NA>` fixes the columns."""
    empty = [field.upper() == "<NA>" for field in fields]
    at = next((place for place in range(5, len(fields) - 2) if empty[place] and empty[place + 1]), 5)
    speaker = _RTTM_TAIL.sub("", " ".join(fields[at + 2 :]))
    start, duration = (_time(text, line) for text in fields[at - 2 : at])
    return " ".join(fields[1 : at - 3]), fields[at - 3].upper(), start, duration, speaker


def _rttm_voices(turns: Turns) -> list[Voice]:
    # Diarisers write channel 1 or 0 on every line, whatever the audio has.
    channels = {channel for _, channel in turns}
    is_stated = len(channels) > 1 or (len(turns) == 1 and not channels & {"0", "1"})
    first = 0 if any(channel == "0" for _, channel in turns) else 1
    numbers = {str(first): 0, str(first + 1): 1, "A": 0, "B": 1} if is_stated else {}
    return [Voice(label, merged(spans), numbers.get(channel)) for (label, channel), spans in turns.items()]


def _audacity_intervals(path: Path) -> Iterable[Interval]:
    for line in read_typed_lines(path):
        if not line.text.startswith("\\"):  # the frequencies of the label above
            start, end, label = (
                cell.strip('"') for cell in [*line.text.split(maxsplit=2), "speech", "speech"][:3]
            )
            if _time(end, line) < _time(start, line):
                raise line.error("the label ends before it starts")
            yield _time(start, line), _time(end, line), label


def _time(text: str, line: Line) -> float:
    try:
        seconds = float(text.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise line.error(
            f"expected a time in seconds, found {text[:40]!r}; if this is no segmentation, move it"
        )
    return seconds


def _textgrid_tiers(path: Path, wanted: str) -> dict[str, list[Interval]]:
    tiers = read_interval_tiers(path)
    if not tiers or (wanted and wanted not in tiers):
        raise UserError(f"{path} has no interval tier {wanted}; it has: {', '.join(tiers) or 'none'}")
    return {wanted: tiers[wanted]} if wanted else tiers


def _by_label(tier: str, intervals: list[Interval], settings: TurnSettings) -> list[Voice]:
    spellings: dict[str, str] = {}  # a label is known by its first
    speech = [
        (start, end, spellings.setdefault(label.casefold(), label))
        for start, end, text in intervals
        if not _NOT_SPEECH.fullmatch(label := unicodedata.normalize("NFC", text).rstrip(".:"))
    ]
    labels = sorted(spellings.values())
    names = [label for label in labels if not _UNKNOWN_SPEAKER.fullmatch(label)]
    look_like_speakers = (
        all(map(_SPEAKER_LABEL.fullmatch, names))
        or all(name.istitle() and name.replace(" ", "").isalpha() for name in names)
        or len(names) <= 2
        or (len(names) <= min(MOST_SPEAKERS, len(speech) / 2) and all(len(name) > 2 for name in names))
    ) and not any(map(_JUST_SPEECH.fullmatch, names))
    guessed = settings.labels == "auto" and (look_like_speakers or _SPEAKER_TIER.fullmatch(tier))
    if guessed or settings.labels == "speakers":
        return [_voice(label, [interval for interval in speech if interval[2] == label]) for label in labels]
    return [_voice("", speech)] if speech else []


def _voice(label: str, intervals: list[Interval]) -> Voice:
    spans = merged((start, end) for start, end, text in intervals if not _NOT_SPEECH.fullmatch(text))
    return Voice(label, spans, next((n for n, side in enumerate(_SIDES) if side.fullmatch(label)), None))


def _lies_within(voice: Voice, other: Voice) -> bool:
    outside = total_seconds(merged([*voice.spans, *other.spans])) - total_seconds(other.spans)
    return outside < (1 - _SAME_SPEECH) * total_seconds(voice.spans)
