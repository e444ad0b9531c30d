"""Kaldi data directories in memory: selecting, splitting, combining and writing them."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.utterance import Utterance
from twosec.io.tables import write_table

Tables = Mapping[str, Mapping[str, str]]

SIDES = {"a": 0, "1": 0, "b": 1, "2": 1}
"""The channels that reco2file_and_channel can name."""


@dataclass(frozen=True)
class DataDir:
    """Utterances sorted by id. Read one with `twosec.io.datadir_reader.read_data_dir`."""

    utterances: Sequence[Utterance]
    genders: Mapping[str, str] = field(default_factory=dict)
    """`m` or `f` by speaker."""
    tables: Tables = field(default_factory=dict)
    """Kaldi's other tables (text, feats.scp, utt2dur, ...) by file name, carried along unread."""

    def __post_init__(self) -> None:
        ordered = tuple(sorted(self.utterances, key=lambda utterance: utterance.id))
        for before, after in itertools.pairwise(ordered):
            if before.id == after.id:
                raise after.error(f"this id stands twice (the other is {before.source}); rename one")
        object.__setattr__(self, "utterances", ordered)

    def __len__(self) -> int:
        return len(self.utterances)

    def __str__(self) -> str:
        return f"{len(self)} utterances of {len(self.by_speaker())} speakers"

    def by_speaker(self) -> dict[str, list[Utterance]]:
        """Speakers in sorted order."""
        groups: dict[str, list[Utterance]] = {}
        for utterance in self.utterances:
            groups.setdefault(utterance.speaker, []).append(utterance)
        return dict(sorted(groups.items()))

    def having(self, utterances: Iterable[Utterance]) -> "DataDir":
        """A subset, or changed copies of the utterances, with what the other tables say of them."""
        return DataDir(tuple(utterances), self.genders, self.tables)

    def split(self, count: int, per_utterance: bool = False) -> list["DataDir"]:
        """At most `count` parts of similar size. Speakers stay whole unless `per_utterance`."""
        groups = (
            [[utterance] for utterance in self.utterances]
            if per_utterance
            else list(self.by_speaker().values())
        )
        count, done = min(count, len(groups)), 0
        parts: list[list[Utterance]] = [[]]
        for index, group in enumerate(groups):
            full = done + len(group) / 2 > len(parts) * len(self) / count
            if parts[-1] and (full or len(groups) - index == count - len(parts)):
                parts.append([])
            parts[-1] += group
            done += len(group)
        return [self.having(part) for part in parts]

    def write(self, folder: Path | str) -> None:
        (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
        for name, table in self.as_tables().items():
            write_table(folder / name, table)

    def as_tables(self) -> dict[str, Mapping[str, str]]:
        """The files of the directory, by name."""
        speakers = self.by_speaker()
        recordings = {utterance.recording_id: utterance for utterance in self.utterances}
        tables: dict[str, Mapping[str, str]] = {
            "wav.scp": {key: utterance.source for key, utterance in recordings.items()},
            "utt2spk": {utterance.id: utterance.speaker for utterance in self.utterances},
            "spk2utt": {
                key: " ".join(utterance.id for utterance in group) for key, group in speakers.items()
            },
            "spk2gender": {key: self.genders[key] for key in speakers if key in self.genders},
            "spans": {
                utterance.id: _spans_text(utterance)
                for utterance in self.utterances
                if utterance.spans is not None
            },
        }
        # A channel stays where it was read. New ones go in reco2file_and_channel if it can hold them.
        sides = all(
            not utterance.channel_in_segments
            and utterance.channel in (0, 1)
            and utterance.channel == recordings[utterance.recording_id].channel
            for utterance in self.utterances
        )
        if sides:
            tables["reco2file_and_channel"] = {
                key: f"{key} {'AB'[utterance.channel or 0]}" for key, utterance in recordings.items()
            }
        in_table = tables.get("reco2file_and_channel") or self.tables.get("reco2file_and_channel", {})
        fifth_field = {
            utterance.id
            for utterance in self.utterances
            if utterance.channel_in_segments or not _table_gives_channel(in_table, utterance)
        }
        if fifth_field or any(utterance.is_segment for utterance in self.utterances):
            tables["segments"] = {
                utterance.id: _segment_text(utterance, utterance.id in fifth_field)
                for utterance in self.utterances
            }
        ids = {"utt": tables["utt2spk"], "spk": tables["spk2utt"], "reco": tables["wav.scp"]}
        for name, table in self.tables.items():
            tables[name] = {key: table[key] for key in ids[table_key(name) or "utt"] if key in table}
        return {name: table for name, table in tables.items() if table}


def table_key(name: str) -> str | None:
    """`utt`, `spk` or `reco`: what the ids of a file in a data directory are. None if it isn't a table."""
    named = {"text": "utt", "feats.scp": "utt", "vad.scp": "utt", "cmvn.scp": "spk"}
    key, _, value = name.partition("2")
    return key if key in ("utt", "spk", "reco") and value.isidentifier() else named.get(name)


def combine(parts: Sequence[DataDir]) -> DataDir:
    """All their utterances; one that stands in several, identically, counts once."""
    utterances = dict.fromkeys(utterance for part in parts for utterance in part.utterances)
    _merge(
        "wav.scp",
        [{utterance.recording_id: utterance.source for utterance in part.utterances} for part in parts],
    )
    common = [name for name in parts[0].tables if all(name in part.tables for part in parts)]
    return DataDir(
        tuple(utterances),
        _merge("spk2gender", [part.genders for part in parts]),
        {name: _merge(name, [part.tables[name] for part in parts]) for name in common},
    )


def _merge(name: str, tables: Iterable[Mapping[str, str]]) -> dict[str, str]:
    merged: dict[str, str] = {}
    for key, value in (item for table in tables for item in table.items()):
        if merged.setdefault(key, value) != value:
            raise UserError(f"{key} is {merged[key]!r} in one {name} and {value!r} in another; rename one")
    return merged


def _table_gives_channel(table: Mapping[str, str], utterance: Utterance) -> bool:
    side = table.get(utterance.recording_id, "")[-1:].lower()
    return utterance.channel in (None, SIDES.get(side))


def _segment_text(utterance: Utterance, with_channel: bool) -> str:
    end = -1 if utterance.end is None else utterance.end
    text = f"{utterance.recording_id} {_seconds(utterance.start)} {_seconds(end)}"
    return f"{text} {utterance.channel}" if with_channel and utterance.channel is not None else text


def _spans_text(utterance: Utterance) -> str:
    return " ".join(_seconds(edge) for span in utterance.spans or () for edge in span)


def _seconds(time: float) -> str:
    """Exact to the sample at any rate."""
    return f"{time:.7f}".rstrip("0").rstrip(".")
