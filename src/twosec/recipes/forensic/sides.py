"""The voices in a case's audio files: the sides of two-channel calls, and the speakers of segmentations."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import AudioFile, open_audio
from twosec.io.audio.channels import ChannelComparison
from twosec.io.data.long_audio import stretches
from twosec.io.data.utterance import Spans
from twosec.io.data.utterance_audio import MAX_OVERSHOOT_SECONDS
from twosec.io.formats.turns import SUFFIXES, TurnSettings, Voice, merged, read_rttm, read_voices


@dataclass(frozen=True)
class Side:
    """One voice in one file."""

    name: str
    """The file's stem. With several voices, `-` and the channel's letter or the speaker's label follow."""
    channel: int | None = None
    spans: Spans | None = None
    segmentation: Path | None = None


@dataclass
class Segmentations:
    """A segmentation has its audio's stem. An RTTM file may also name other recordings of its folder."""

    settings: TurnSettings
    files: dict[Path, list[tuple[Path, list[Voice] | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    used: set[Path] = field(default_factory=set)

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


def find_sides(path: Path, segmentations: Segmentations) -> list[Side]:
    """Channels that hold one sound count as one, and a silent one as none. Raises UnusableAudio."""
    with open_audio(path) as audio:
        return _sides(path, audio, segmentations)


def _sides(path: Path, audio: AudioFile, segmentations: Segmentations) -> list[Side]:
    comparison = ChannelComparison(stretches(audio), audio.rate)
    energy = comparison.energy
    live = [channel for channel in comparison.distinct() if energy[channel] > 0]
    if not live:
        raise UnusableAudio(f"{path} is digital silence")
    if not (found := segmentations.of(path, len(live))):
        return _named(path.stem, [Side("", channel) for channel in live])
    file, voices = found
    sides = []
    for voice in (voice for voice in voices if voice.spans):
        if voice.spans[-1][1] > audio.seconds + MAX_OVERSHOOT_SECONDS:
            raise UserError(
                f"{file} reaches {voice.spans[-1][1]:g} s, past the end of {path} "
                f"({audio.seconds:.2f} s); correct its times, which are in seconds"
            )
        sides += [
            Side(voice.label, channel, voice.spans, file) for channel in _channels(voice, live, audio, energy)
        ]
    if not sides:
        raise UnusableAudio(f"{file} marks no speech")
    return _named(path.stem, _joined(sides))


def side_letter(channel: int | None) -> str:
    return chr(ord("A") + (channel or 0))


def _channels(voice: Voice, live: list[int], audio: AudioFile, energy: Floats) -> list[int]:
    """Unless the file says, a named speaker is on the channel that has most of its energy in their turns."""
    if voice.channel in live:
        return [voice.channel]
    if len(live) == 1 or not voice.label:
        return live
    inside = sum(np.square(block).sum(axis=0) for span in voice.spans for block in stretches(audio, *span))
    return [live[np.argmax((inside / np.maximum(energy, 1e-30))[live])]]


def _joined(sides: list[Side]) -> list[Side]:
    """One side for each label and channel."""
    spans: dict[Side, list[tuple[float, float]]] = defaultdict(list)
    for side in sides:
        spans[replace(side, spans=None)] += side.spans or ()
    return [replace(side, spans=merged(turns)) for side, turns in spans.items()]


def _named(stem: str, sides: list[Side]) -> list[Side]:
    """The sides come with their labels for names."""
    if len(sides) == 1:
        return [replace(sides[0], name=stem)]
    if len({side.channel for side in sides}) == len(sides):
        return [replace(side, name=f"{stem}-{side_letter(side.channel)}") for side in sides]
    return [replace(side, name=f"{stem}-{side.name}") for side in sides]


def _key(path: Path) -> Path:
    return path.with_name(path.name.casefold())
