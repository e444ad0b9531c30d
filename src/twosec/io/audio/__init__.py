"""Reading audio files. The format is told by content, and the length by what is there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol

import numpy as np
import soundfile

from twosec.arrays import Floats, Ints
from twosec.errors import UnusableAudio, UserError
from twosec.io.audio.channels import distinct_channels
from twosec.io.audio.finding import AUDIO_SUFFIXES, audio_files
from twosec.io.audio.limits import check_limits
from twosec.io.audio.streams import TRUNCATION_REMEDY, find_streams

__all__ = [
    "AUDIO_SUFFIXES",
    "Audio",
    "AudioFile",
    "InPlace",
    "audio_files",
    "decode",
    "open_audio",
    "read_audio",
    "to_16_bits",
    "write_audio",
]

# Float files may pass full scale, or hold 16-bit values; far beyond that they are not audio, and overflow.
MAX_MAGNITUDE = 1e6

# The last few long files that were decoded are kept, as tools open a recording once for each of its uses.
KEPT_FILES = 4
LEAST_KEPT_SECONDS = 60


class Audio(NamedTuple):
    samples: Floats
    """Mono float32; full scale is 1."""
    rate: int


class Source(Protocol):
    """Where an AudioFile's samples come from."""

    rate: int
    frames: int
    channels: int

    def read(self, first: int, count: int) -> Floats | Ints:
        """[count, channels], as float32 or 16-bit integers."""


class InPlace:
    """A file that libsndfile reads and seeks in directly."""

    def __init__(self, sound: Any) -> None:
        self._sound, self._position = sound, 0
        self.rate, self.frames, self.channels = sound.samplerate, sound.frames, sound.channels

    def read(self, first: int, count: int) -> Floats | Ints:
        # Integers need no check for NaN, and NumPy scales them faster than libsndfile does.
        kind = "int16" if self._sound.subtype == "PCM_16" else "float32"
        if first != self._position:
            self._sound.seek(first)
        samples: Floats | Ints = self._sound.read(count, kind, always_2d=True)
        self._position = first + len(samples)
        return samples


class AudioFile:
    """An open recording, from which stretches are read without loading the rest."""

    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name = source, name
        self.rate, self.length, self.channels = source.rate, source.frames, source.channels
        if not self.length:
            raise UnusableAudio(f"{name} has a header and no audio")
        check_limits(name, self.rate, self.channels, self.length)

    @property
    def seconds(self) -> float:
        return self.length / self.rate

    def read_channels(self, start: float = 0.0, end: float | None = None) -> Floats:
        """[samples, channels] between two times in seconds. An end past the last sample is cut."""
        first = round(start * self.rate)
        count = (self.length if end is None else min(round(end * self.rate), self.length)) - first
        if count <= 0:
            raise UnusableAudio(
                f"{self.name} has no audio from {start:g} s on; it lasts {self.seconds:.2f} s"
            )
        try:
            stored = self.source.read(first, count)
        except soundfile.SoundFileError:
            raise UnusableAudio(f"{self.name} is damaged or truncated; {TRUNCATION_REMEDY}") from None
        if len(stored) < count:
            last = (first + len(stored)) / self.rate
            raise UnusableAudio(f"{self.name} is truncated: it ends at {last:.2f} s; {TRUNCATION_REMEDY}")
        samples = stored.astype(np.float32, copy=False)
        if stored.dtype == np.int16:
            samples *= 1 / 32768
        elif not -MAX_MAGNITUDE < samples.min() <= samples.max() < MAX_MAGNITUDE:
            raise UnusableAudio(f"{self.name} holds NaN, infinite or huge samples")
        return samples

    def read(self, start: float = 0.0, end: float | None = None, channel: int | None = None) -> Audio:
        """One channel, counted from 0. Channels that differ are never mixed: the caller must choose."""
        samples = self.read_channels(start, end)
        if channel is None:
            channel, *others = distinct_channels([samples], self.rate) if self.channels > 1 else [0]
            if others:
                raise UnusableAudio(
                    f"{self.name} has {1 + len(others)} different channels; choose one "
                    "(in a data directory, with reco2file_and_channel)"
                )
        if channel >= self.channels:
            raise UnusableAudio(f"{self.name} has {self.channels} channel(s), fewer than the one asked for")
        return Audio(np.ascontiguousarray(samples[:, channel]), self.rate)


_kept: dict[tuple[object, ...], Source] = {}


def read_audio(
    path: Path | str, channel: int | None = None, start: float = 0.0, end: float | None = None
) -> Audio:
    with open_audio(path) as audio:
        return audio.read(start, end, channel)


@contextmanager
def open_audio(path: Path | str) -> Iterator[AudioFile]:
    try:
        file = Path(path).open("rb", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise UserError(f"can't read {path}: {error.strerror}") from None
    with file:
        status = os.fstat(file.fileno())
        if (version := (str(path), status.st_ino, status.st_size, status.st_ctime_ns)) in _kept:
            yield AudioFile(_kept[version], str(path))
            return
        with decode(file, str(path)) as audio:
            if not isinstance(audio.source, InPlace) and audio.seconds > LEAST_KEPT_SECONDS:
                _kept[version] = audio.source
                if len(_kept) > KEPT_FILES:
                    del _kept[next(iter(_kept))]
            yield audio


@contextmanager
def decode(file: IO[bytes], name: str) -> Iterator[AudioFile]:
    """Open the audio in an unbuffered file on disk. `name` stands for it in messages."""
    streams = find_streams(file.fileno(), name)
    file.seek(0)
    if [stream.decoder for stream in streams] != ["libsndfile"]:
        from twosec.io.audio.decoding import decode_streams

        yield AudioFile(decode_streams(file.fileno(), streams, name), name)
        return
    try:
        sound = soundfile.SoundFile(file.fileno(), closefd=False)
    except soundfile.LibsndfileError as error:
        raise UnusableAudio(f"{name} is damaged ({error.error_string})") from None
    with sound:
        if sound.seekable():
            yield AudioFile(InPlace(sound), name)
        else:
            from twosec.io.audio.decoding import decode_sound

            yield AudioFile(decode_sound(sound, name), name)


def write_audio(path: Path | str, samples: Floats, rate: int) -> None:
    """16-bit, in the format of the name's suffix."""
    soundfile.write(path, to_16_bits(samples), rate, "PCM_16")


def to_16_bits(samples: Floats) -> Ints:
    """Samples past full scale are limited."""
    return np.clip(np.round(samples * 32768), -32768, 32767).astype(np.int16)
