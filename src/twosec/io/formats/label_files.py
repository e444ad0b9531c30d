"""The label files that belong to audio files, and the channel of each voice in them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import AudioFile
from twosec.io.data.long_audio import stretches
from twosec.io.data.utterance_audio import MAX_OVERSHOOT_SECONDS
from twosec.io.formats.turns import SUFFIXES, TurnSettings, Voice, merged, read_rttm, read_voices
from twosec.io.text import read_typed_text

# A transcript may have the name and suffix of a label file. None of its lines starts with two times.
_TWO_TIMES = re.compile(
    r"""(?:^|[\r\n])[ "]*(?:\d[\d.,]*"?[\t;]"?\d[\d.,]*|\d+\.\d+"?[ ,]+"?\d+\.\d+)(?![^\s";,])"""
)
_SHARED_SUFFIXES = (".txt", ".lab")

# By these factors one channel must lead the next: in the share of its energy, or else in the energy itself.
CLEAR_SHARE, CLEAR_ENERGY = 1.5, 4.0


@dataclass
class Segmentations:
    """A segmentation has its audio's stem. An RTTM file may also name other recordings of its folder."""

    settings: TurnSettings
    files: dict[Path, list[tuple[Path, list[Voice] | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    used: set[Path] = field(default_factory=set)

    @classmethod
    def beside(cls, audio: Path) -> Self:
        """Only those named after this file, so that a large folder costs nothing."""
        suffixes = {spelling for suffix in (*SUFFIXES, ".TextGrid") for spelling in (suffix, suffix.upper())}
        paths = (audio.with_name(name + suffix) for name in (audio.stem, audio.name) for suffix in suffixes)
        # Where letter case doesn't count, several spellings name one file.
        found = {path.stat().st_ino: path for path in sorted(paths) if os.path.isfile(path)}  # noqa: PTH113
        segmentations = cls(TurnSettings())
        segmentations.add(path for path in found.values() if path != audio and _holds_labels(path))
        return segmentations

    def add(self, files: Iterable[Path]) -> None:
        for path in files:
            if path.suffix.lower() == ".rttm":
                named = read_rttm(path)
                for name, voices in named.items():
                    self.files[_key(path.parent / Path(name).name)].append((path, voices))
                if len(named) < 2 and not any(
                    file == path for file, _ in self.files[_key(path.with_suffix(""))]
                ):
                    self.files[_key(path.with_suffix(""))].append((path, next(iter(named.values()), [])))
            elif path.suffix.lower() in SUFFIXES:
                self.files[_key(path.with_suffix(""))].append((path, None))

    def of(self, audio: Path, channels: int) -> tuple[Path, list[Voice]] | None:
        found = dict(self.files[_key(audio.with_suffix(""))] + self.files[_key(audio)])
        if len(found) > 1:
            raise UserError(f"{audio} has several segmentations: {', '.join(map(str, found))}; keep one")
        for path, voices in found.items():
            self.used.add(path)
            return path, read_voices(path, self.settings, channels) if voices is None else voices
        return None

    def unused(self) -> list[Path]:
        return sorted({path for found in self.files.values() for path, _ in found} - self.used)


def place_voices(voices: Iterable[Voice], file: Path, audio: AudioFile, live: Sequence[int]) -> list[Voice]:
    """The voices of a label file, once for each label and channel. `live` are the channels to choose from."""
    spans: dict[Voice, list[tuple[float, float]]] = defaultdict(list)
    energy = _energy(audio, [(0, audio.seconds)]) if len(live) > 1 else np.ones(1)
    for voice in (voice for voice in voices if voice.spans):
        if voice.spans[-1][1] > audio.seconds + MAX_OVERSHOOT_SECONDS:
            raise UserError(
                f"{file} reaches {voice.spans[-1][1]:g} s, past the end of {audio.name} "
                f"({audio.seconds:.2f} s); correct its times, which are in seconds"
            )
        for channel in _channels(voice, live, audio, energy, file):
            spans[Voice(voice.label, (), channel)] += voice.spans
    if not spans:
        raise UnusableAudio(f"{file} marks no speech")
    return [replace(voice, spans=merged(turns)) for voice, turns in spans.items()]


def _channels(
    voice: Voice, live: Sequence[int], audio: AudioFile, energy: Floats, file: Path
) -> Sequence[int]:
    """Unless the file says, a named speaker is on the channel that has most of its energy in their turns.

    A channel that holds only their echo has as much of its energy there, but is quieter.
    """
    if voice.channel is not None and voice.channel in live:
        return [voice.channel]
    if len(live) == 1 or not voice.label:
        return live
    in_turns = _energy(audio, voice.spans)
    for measure, margin in ((in_turns / np.maximum(energy, 1e-30), CLEAR_SHARE), (in_turns, CLEAR_ENERGY)):
        second, best = sorted(live, key=measure.item)[-2:]
        if measure[best] > margin * measure[second]:
            return [best]
    raise UserError(
        f"the audio doesn't settle which channel of {audio.name} holds {voice.label}; say so in {file}, "
        "with A or B as the RTTM's channel or as the label"
    )


def _energy(audio: AudioFile, spans: Iterable[tuple[float, float]]) -> Floats:
    """[channels]"""
    blocks = (block for span in spans for block in stretches(audio, *span))
    return sum((len(block) * block.var(axis=0) for block in blocks), np.zeros(audio.channels))


def _holds_labels(path: Path) -> bool:
    if path.suffix.lower() not in _SHARED_SUFFIXES:
        return True
    try:
        return bool(_TWO_TIMES.search(read_typed_text(path)))
    except UserError:
        return False


def _key(path: Path) -> Path:
    return path.with_name(path.name.casefold())
