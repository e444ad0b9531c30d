"""Reading a Kaldi data directory, with every fault named by file and line."""

import math
from collections.abc import Mapping
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.directory import SIDES, DataDir, table_key
from twosec.io.data.utterance import Spans, Utterance, ark_offset, file_source, is_command
from twosec.io.tables import Entry, read_table

FORMS = {
    "wav.scp": "recording path",
    "utt2spk": "utterance speaker",
    "spk2utt": "speaker utterances",
    "segments": "utterance recording start end",
    "spk2gender": "speaker m|f",
    "reco2file_and_channel": "recording file A|B",
    "spans": "utterance start end ...",
}
GENDERS = {"m": "m", "male": "m", "f": "f", "female": "f"}
REMEDY = "add it, or let utils/fix_data_dir.py drop what is incomplete"


def read_data_dir(
    folder: Path | str, audio_root: Path | str | None = None, dropped: dict[str, str] | None = None
) -> DataDir:
    """Relative audio paths are read against `audio_root`, or else the current folder, as in Kaldi.

    Given `dropped`, incomplete utterances go there with their reason instead of being errors.
    """
    folder, root = Path(folder), None if audio_root is None else Path(audio_root)
    for name in ("wav.scp", "utt2spk"):
        if not (folder / name).is_file():
            raise UserError(f"{folder} is not a data directory: it has no {name}")
    names = [path.name for path in folder.iterdir() if path.is_file()]
    tables = {
        name: read_table(folder / name, FORMS.get(name, "id ..."), allow_repeats=dropped is not None)
        for name in sorted(names)
        if name in FORMS or table_key(name)
    }
    incomplete = _incomplete(tables)
    if dropped is not None:
        dropped.update({key: reason for key, (_, reason) in incomplete.items()})
    else:
        for key, (entry, reason) in incomplete.items():
            raise entry.line.error(f"{key} {reason}; {REMEDY}")
        _check_spk2utt(tables)
    utterances = [_utterance(key, tables, root) for key in tables["utt2spk"] if key not in incomplete]
    if not utterances:
        raise UserError(f"{folder} has no complete utterance")
    genders = {key: parse_gender(entry) for key, entry in tables.get("spk2gender", {}).items()}
    carried = {
        name: {key: entry.value for key, entry in table.items()}
        for name, table in tables.items()
        if name not in FORMS or name == "reco2file_and_channel"
    }
    return DataDir(utterances, genders, carried)


_Tables = Mapping[str, Mapping[str, Entry]]


def _incomplete(tables: _Tables) -> dict[str, tuple[Entry, str]]:
    defining = "segments" if "segments" in tables else "wav.scp"
    faults: dict[str, tuple[Entry, str]] = {}
    for here, there in (("utt2spk", defining), (defining, "utt2spk")):
        faults |= {
            key: (entry, f"is not in {there}")
            for key, entry in tables[here].items()
            if key not in tables[there]
        }
    for key, entry in tables.get("segments", {}).items():
        if (recording := entry.value.split()[0]) not in tables["wav.scp"]:
            faults[key] = (entry, f"is cut from {recording}, which is not in wav.scp")
    return faults


def _check_spk2utt(tables: _Tables) -> None:
    speakers = tables["utt2spk"]
    for speaker, entry in tables.get("spk2utt", {}).items():
        for key in entry.value.split():
            if key not in speakers or speakers[key].value != speaker:
                raise entry.line.error(f"utt2spk doesn't give {key} to {speaker}; run utils/fix_data_dir.py")


def _utterance(key: str, tables: _Tables, audio_root: Path | None) -> Utterance:
    speaker = tables["utt2spk"][key]
    if len(speaker.value.split()) != 1:
        raise speaker.line.unexpected(FORMS["utt2spk"])
    defined = tables.get("segments", tables["wav.scp"])[key]
    recording, start, end, channel = parse_segment(defined) if "segments" in tables else ("", 0.0, None, None)
    source = tables["wav.scp"][recording or key].value
    if audio_root and not is_command(source):
        file, offset = ark_offset(str(audio_root / source))
        source = file_source(file) if offset is None else f"{Path(file).absolute()}:{offset}"
    channel_in_segments = channel is not None
    if channel is None and (side := tables.get("reco2file_and_channel", {}).get(recording or key)):
        channel = _side(side)
    spans = _spans(entry) if (entry := tables.get("spans", {}).get(key)) else None
    return Utterance(
        key, speaker.value, source, recording, start, end, channel, spans, defined.line, channel_in_segments
    )


def parse_segment(entry: Entry) -> tuple[str, float, float | None, int | None]:
    """Kaldi allows -1 for the end of the recording, and a channel as a fifth field."""
    recording, *fields = entry.value.split()
    if len(fields) not in (2, 3) or not all(field.isdecimal() and len(field) < 4 for field in fields[2:]):
        raise entry.line.unexpected(FORMS["segments"])
    start, end = parse_times(entry, fields[:2])
    if start < 0 or (end <= start and end != -1):
        raise entry.line.error(f"a segment from {start:g} to {end:g} s is empty or starts before 0")
    return recording, start, None if end == -1 else end, int(fields[2]) if fields[2:] else None


def _spans(entry: Entry) -> Spans:
    times = parse_times(entry, entry.value.split())
    if len(times) % 2 or [0, *times] != sorted([0, *times]):
        raise entry.line.error("expected pairs of start and end times, in rising order")
    return tuple(zip(times[::2], times[1::2], strict=True))


def parse_times(entry: Entry, fields: list[str]) -> list[float]:
    try:
        times = [float(field) for field in fields]
    except ValueError:
        times = [math.nan]
    if not all(abs(time) < 1e9 for time in times):
        raise entry.line.error(f"expected times in seconds, such as 1.25, found {' '.join(fields)[:60]!r}")
    return times


def _side(entry: Entry) -> int:
    fields = entry.value.lower().split()
    if len(fields) != 2 or fields[1] not in SIDES:
        raise entry.line.unexpected(FORMS["reco2file_and_channel"])
    return SIDES[fields[1]]


def parse_gender(entry: Entry) -> str:
    if entry.value.lower() not in GENDERS:
        raise entry.line.unexpected(FORMS["spk2gender"])
    return GENDERS[entry.value.lower()]
