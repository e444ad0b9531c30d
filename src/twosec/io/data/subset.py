"""Choosing part of a data directory."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.text import read_lines
from twosec.seeds import rng_for
from twosec.settings import Settings, option


@dataclass(frozen=True)
class SubsetSettings(Settings):
    gender: str = option("any", "keep one sex, by spk2gender", choices=("any", "m", "f"))
    speakers: int = option(0, "keep this many speakers; 0 is all", minimum=0)
    per_spk: int = option(0, "keep at most this many utterances of each speaker; 0 is all", minimum=0)
    utterances: int = option(0, "keep this many utterances; 0 is all", minimum=0)
    first: bool = option(False, "take the first by id, not a random choice")
    seed: int = option(0, "fixes the random choice")


def subset(
    data: DataDir, settings: SubsetSettings, spk_list: Path | None = None, utt_list: Path | None = None
) -> DataDir:
    """The conditions apply in turn: the lists, then the settings from the top."""

    def choose(ids: Collection[str], count: int) -> set[str]:
        order = sorted(
            ids, key=None if settings.first else lambda key: rng_for(settings.seed, "subset", key).random()
        )
        return set(order[: count or None])

    speakers = _listed(spk_list, data.by_speaker())
    speakers = {key for key in speakers if settings.gender in ("any", data.genders.get(key))}
    listed = _listed(utt_list, {utterance.id for utterance in data.utterances})
    groups = data.having(
        utterance for utterance in data.utterances if utterance.speaker in speakers and utterance.id in listed
    ).by_speaker()
    chosen = choose(groups, settings.speakers)
    ids = [
        key
        for speaker in chosen
        for key in choose([utterance.id for utterance in groups[speaker]], settings.per_spk)
    ]
    if not (kept := choose(ids, settings.utterances)):
        raise UserError("no utterance meets these conditions")
    return data.having(utterance for utterance in data.utterances if utterance.id in kept)


def _listed(path: Path | None, known: Collection[str]) -> set[str]:
    """The first word of each line, so that any table serves as a list."""
    if path is None:
        return set(known)
    lines = {line.text.split()[0]: line for line in read_lines(path)}
    for key, line in lines.items():
        if key not in known:
            raise line.error(f"{key} is not in the data directory")
    return set(lines)
