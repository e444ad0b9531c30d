"""Corpora of single vowels: Hillenbrand's spoken ones, VocalSet's sung ones, and a user's own folder."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from twosec.errors import UserError
from twosec.io.audio import audio_files
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Spans, Utterance, file_source
from twosec.io.folders import visible_files
from twosec.io.tables import speaker_id, utterance_id
from twosec.io.text import read_lines

HILLENBRAND, VOCALSET, FOLDER = "hillenbrand", "vocalset", "folder"
VOWEL_TABLE = "utt2vowel"

# The first letter of a speaker's name, and how many such speakers the thesis had.
_THESIS_SPEAKERS = {HILLENBRAND: {"b": 14, "g": 13, "w": 11, "m": 6}, VOCALSET: {"f": 4, "m": 4}}
# The nearest to its five Portuguese vowels.
_THESIS_VOWELS = {HILLENBRAND: ("ah", "eh", "iy", "aw", "uw"), VOCALSET: ("a", "e", "i", "o", "u")}
_NAMES = {
    HILLENBRAND: re.compile(r"([mwbg]\d\d)(ae|ah|aw|eh|ei|er|ih|iy|oa|oo|uh|uw)"),
    VOCALSET: re.compile(r"([fm]\d+)_long_straight_([aeiou])"),
}
_GENDERS = {"m": "m", "b": "m", "w": "f", "g": "f", "f": "f"}
_SPOKEN_SECONDS, _SUNG_SECONDS = 0.1, 0.2
_TAKE_NUMBER = re.compile(r"[-_ .]*\(?\d+\)?$")


@dataclass(frozen=True)
class _Recording:
    speaker: str
    vowel: str
    name: str
    path: Path


def read_vowel_corpus(folder: Path, use_labels: bool = True) -> tuple[str, DataDir]:
    """Which kind of corpus it is, and its recordings with the table utt2vowel.

    With `use_labels`, Hillenbrand's have the 100 ms round the time that his judges called steady as spans.
    """
    files = audio_files(folder)
    kind, recordings = _public_corpus(files) or (FOLDER, _user_folder(folder, files))
    spans = _steady_spans(folder, recordings) if kind == HILLENBRAND and use_labels else {}
    utterances = [
        Utterance(
            utterance_id(recording.speaker, recording.name),
            speaker_id(recording.speaker),
            file_source(recording.path),
            spans=spans.get(recording.speaker + recording.vowel),
        )
        for recording in recordings
    ]
    vowels = {
        utterance.id: speaker_id(recording.vowel)
        for utterance, recording in zip(utterances, recordings, strict=True)
    }
    genders = (
        {recording.speaker: _GENDERS[recording.speaker[0]] for recording in recordings}
        if kind != FOLDER
        else {}
    )
    data = DataDir(utterances, genders, {VOWEL_TABLE: vowels})
    if len(data.by_speaker()) < 2 or len(set(vowels.values())) < 2:
        raise UserError(f"{folder} needs two speakers and two vowels or more, as SPEAKER/VOWEL.wav")
    return kind, data


def thesis_sized(kind: str, data: DataDir) -> DataDir:
    """As many speakers of each sort as the thesis had, with one piece of each of five vowels."""
    speakers = list(data.by_speaker())
    chosen = {
        speaker
        for letter, count in _THESIS_SPEAKERS[kind].items()
        for speaker in [name for name in speakers if name[0] == letter][:count]
    }
    first: dict[tuple[str, str], Utterance] = {}
    for utterance in data.utterances:
        vowel = data.tables[VOWEL_TABLE][utterance.id]
        if utterance.speaker in chosen and vowel in _THESIS_VOWELS[kind]:
            first.setdefault((utterance.speaker, vowel), utterance)
    return data.having(first.values())


def cut_as_thesis(kind: str, data: DataDir, sung_excerpts: int) -> DataDir:
    """Excerpts of the thesis's length, spread evenly over each recording's spans. A user's stay whole."""
    if kind == FOLDER:
        return data
    seconds, count = (_SUNG_SECONDS, sung_excerpts) if kind == VOCALSET else (_SPOKEN_SECONDS, 1)
    excerpts, vowels = [], {}
    for utterance in data.utterances:
        places = _places(utterance.spans or (), seconds)
        taken = min(count, len(places))
        for number in range(taken):
            start, end = places[(2 * number + 1) * len(places) // (2 * taken)]
            key = f"{utterance.id}-{number + 1:0{len(str(count))}}"
            excerpts.append(
                replace(utterance, id=key, recording=utterance.id, start=start, end=end, spans=None)
            )
            vowels[key] = data.tables[VOWEL_TABLE][utterance.id]
    return DataDir(excerpts, data.genders, {VOWEL_TABLE: vowels})


def _places(spans: Spans, seconds: float) -> list[tuple[float, float]]:
    """Stretches of `seconds` side by side in the middle of each span; or the longest span, if none fits."""
    places = []
    for start, end in spans:
        count, spare = divmod(end - start, seconds)
        edges = [start + spare / 2 + seconds * number for number in range(int(count))]
        places += [(edge, edge + seconds) for edge in edges]
    return places or [max(spans, key=lambda span: span[1] - span[0])]


def _public_corpus(files: Sequence[Path]) -> tuple[str, list[_Recording]] | None:
    for kind, pattern in _NAMES.items():
        # VocalSet holds each file three times: by singer, by technique and by vowel.
        found = {
            match[0]: _Recording(match[1], match[2], match[2], path)
            for path in reversed(files)
            if (match := pattern.fullmatch(path.stem.lower()))
        }
        if found:
            return kind, list(found.values())
    return None


def _user_folder(folder: Path, files: Sequence[Path]) -> list[_Recording]:
    """SPEAKER/VOWEL.wav, with further takes as SPEAKER/VOWEL_2.wav or SPEAKER/VOWEL/ANY.wav."""
    if not files:
        raise UserError(f"{folder} has no audio; expected Hillenbrand, VocalSet or SPEAKER/VOWEL.wav files")
    recordings = []
    for path in files:
        speaker, *rest = path.relative_to(folder).with_suffix("").parts
        if len(rest) not in (1, 2):
            raise UserError(f"{path} is not at SPEAKER/VOWEL.wav or SPEAKER/VOWEL/TAKE.wav in {folder}")
        vowel = rest[0] if len(rest) == 2 else _TAKE_NUMBER.sub("", rest[0]) or rest[0]
        recordings.append(_Recording(speaker, vowel, "-".join(rest), path))
    # A and a are one vowel, unless a speaker has both, as a phonetic alphabet may need.
    spelt = {(recording.speaker, recording.vowel) for recording in recordings}
    if len({(speaker, vowel.lower()) for speaker, vowel in spelt}) < len(spelt):
        return recordings
    return [replace(recording, vowel=recording.vowel.lower()) for recording in recordings]


def _steady_spans(folder: Path, recordings: Sequence[_Recording]) -> Mapping[str, Spans]:
    tables = [path for path in visible_files(folder) if path.name.lower() == "timedata.dat"]
    remedy = "get it with the corpus, or find the vowels without it by --segmentation automatic"
    if not tables:
        raise UserError(f"{folder} has no timedata.dat; {remedy}")
    spans: dict[str, Spans] = {}
    for line in read_lines(tables[0]):
        name, *fields = line.text.lower().split()
        if not _NAMES[HILLENBRAND].fullmatch(name):
            continue  # the table's heading
        try:
            start, end, first_judge, second_judge = (float(field) / 1000 for field in fields)
        except ValueError:
            raise line.error("expected a name, then start, end and two steady times in ms") from None
        if not (0 <= start < end and math.isfinite(end + first_judge + second_judge)):
            raise line.error(f"{name} needs finite times, and must end after it starts")
        first = max(min((first_judge + second_judge - _SPOKEN_SECONDS) / 2, end - _SPOKEN_SECONDS), start)
        spans[name] = ((round(first, 3), round(round(first, 3) + _SPOKEN_SECONDS, 3)),)
    for name in sorted({recording.speaker + recording.vowel for recording in recordings} - spans.keys()):
        raise UserError(f"{tables[0]} has no times for {name}; {remedy}")
    return spans
