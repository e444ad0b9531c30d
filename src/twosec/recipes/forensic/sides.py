"""The voices in a case's audio files: the sides of two-channel calls, and the speakers of segmentations."""

from dataclasses import dataclass, replace
from pathlib import Path

from twosec.errors import UnusableAudio
from twosec.io.audio import AudioFile, open_audio
from twosec.io.audio.channels import ChannelComparison
from twosec.io.data.long_audio import stretches
from twosec.io.data.utterance import Spans
from twosec.io.formats.label_files import Segmentations, place_voices


@dataclass(frozen=True)
class Side:
    """One voice in one file."""

    name: str
    """The file's stem. With several voices, `-` and the channel's letter or the speaker's label follow."""
    channel: int | None = None
    spans: Spans | None = None
    segmentation: Path | None = None
    label: str = ""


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
    placed = place_voices(voices, file, audio, live)
    return _named(path.stem, [Side("", voice.channel, voice.spans, file, voice.label) for voice in placed])


def side_letter(channel: int | None) -> str:
    return chr(ord("A") + (channel or 0))


def _named(stem: str, sides: list[Side]) -> list[Side]:
    if len(sides) == 1:
        return [replace(sides[0], name=stem)]
    if len({side.channel for side in sides}) == len(sides):
        return [replace(side, name=f"{stem}-{side_letter(side.channel)}") for side in sides]
    return [replace(side, name=f"{stem}-{side.label}") for side in sides]
