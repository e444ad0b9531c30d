"""Reading audio files. The format is told by content, never by name."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import soundfile

from twosec.arrays import Bools, Floats, Ints
from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import codecs
from twosec.io.folders import visible_files

AUDIO_SUFFIXES = frozenset(
    {".wav", ".flac", ".sph", ".nist", ".mp3", ".ogg", ".opus", ".m4a", ".amr", ".aif", ".aiff", ".au"}
)
MAX_CHANNELS = 64
MAX_HOURS = 24
RATES = range(4000, 384001)

# Float files may pass full scale, or hold 16-bit values; far beyond that they are not audio, and overflow.
MAX_MAGNITUDE = 1e6

# Channels that correlate like this are one signal, but for panning, dither or a codec's noise.
SAME_CHANNEL = 0.99

# Programs that write to a pipe can't know the length, and put about this much in the header.
UNKNOWN_WAV_BYTES = 0x7FFF0000


class Audio(NamedTuple):
    samples: Floats
    """Mono float32; full scale is 1."""
    rate: int


class AudioFile:
    """An open recording, from which stretches are read without loading the rest."""

    def __init__(self, sound: Any, name: str) -> None:
        self._sound, self.name = sound, name
        self.rate: int = sound.samplerate
        self.length: int = sound.frames
        self.channels: int = sound.channels
        self._position = 0
        if not self.length:
            raise UnusableAudio(f"{name} has a header and no audio")
        if self.rate not in RATES:
            raise UnusableAudio(
                f"{name} is sampled at {self.rate} Hz; the limits are {RATES[0]} and {RATES[-1]}"
            )
        if self.channels > MAX_CHANNELS or self.seconds > 3600 * MAX_HOURS:
            raise UnusableAudio(f"{name} is past the limit of {MAX_CHANNELS} channels and {MAX_HOURS} hours")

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
        # Integers need no check for NaN, and NumPy scales them faster than libsndfile does.
        integers = self._sound.subtype == "PCM_16"
        try:
            if first != self._position:
                self._sound.seek(first)
            samples: Floats = self._sound.read(count, "int16" if integers else "float32", always_2d=True)
        except soundfile.SoundFileError as error:
            raise UnusableAudio(f"{self.name} is damaged or truncated: {error}") from None
        self._position = first + len(samples)
        # An MP3's length is only an estimate.
        if len(samples) < (1 if self._sound.format == "MP3" else count):
            raise UnusableAudio(f"{self.name} is truncated: it ends at {self._position / self.rate:.2f} s")
        if integers:
            samples = samples.astype(np.float32)
            samples *= 1 / 32768
        elif not -MAX_MAGNITUDE < samples.min() <= samples.max() < MAX_MAGNITUDE:
            raise UnusableAudio(f"{self.name} holds NaN, infinite or huge samples")
        return samples

    def read(self, start: float = 0.0, end: float | None = None, channel: int | None = None) -> Audio:
        """One channel, counted from 0. Channels that differ are never mixed: the caller must choose."""
        samples = self.read_channels(start, end)
        if channel is None and self.channels > 1 and not copies(channel_products(samples))[1:].all():
            raise UnusableAudio(
                f"{self.name} has {self.channels} different channels; choose one "
                "(in a data directory, with reco2file_and_channel)"
            )
        if (channel or 0) >= self.channels:
            raise UnusableAudio(f"{self.name} has {self.channels} channel(s), fewer than the one asked for")
        return Audio(np.ascontiguousarray(samples[:, channel or 0]), self.rate)


def channel_products(samples: Floats) -> Floats:
    """[channels, channels] of [samples, channels], about their means. Those of stretches add up."""
    centred = np.ascontiguousarray(samples.T)
    centred = centred - centred.mean(axis=1, keepdims=True, dtype=np.float64).astype(centred.dtype)
    return np.asarray(centred @ centred.T, np.float64)


def copies(products: Floats) -> Bools:
    """Which channels repeat an earlier one. Silence repeats only silence."""
    energy = products.diagonal()
    alike = products >= SAME_CHANNEL * np.sqrt(np.outer(energy, energy))
    return np.asarray(np.tril(alike & np.equal.outer(energy > 0, energy > 0), -1).any(axis=1))


def read_audio(path: Path, channel: int | None = None, start: float = 0.0, end: float | None = None) -> Audio:
    with open_audio(path) as audio:
        return audio.read(start, end, channel)


@contextmanager
def open_audio(path: Path) -> Iterator[AudioFile]:
    try:
        file = Path(path).open("rb", buffering=0)  # noqa: SIM115
    except OSError as error:
        raise UserError(f"can't read {path}: {error.strerror}") from None
    with file, decode(file, str(path)) as audio:
        yield audio


@contextmanager
def decode(file: IO[bytes], name: str) -> Iterator[AudioFile]:
    """Open the audio in an unbuffered file on disk. `name` stands for it in messages."""
    file.seek(0)
    header = file.read(1024)
    file.seek(0)
    with ExitStack() as stack:
        decoded = (
            stack.enter_context(codecs.as_wav(file, header, name)) if codecs.is_needed_for(header) else None
        )
        try:
            sound = stack.enter_context(soundfile.SoundFile(decoded or file.fileno(), closefd=False))
        except soundfile.LibsndfileError as error:
            raise UnusableAudio(
                f"{name} is {'not audio' if header else 'empty'} ({error.error_string})"
            ) from None
        audio = AudioFile(sound, name)
        if _promises_more(header, sound):
            raise UnusableAudio(
                f"{name} is truncated: its header promises more than its {audio.seconds:.2f} s"
            )
        if sound.seekable():
            yield audio
            return
        with soundfile.SoundFile(_as_pcm(sound)) as seekable:
            yield AudioFile(seekable, name)


def write_audio(path: Path, samples: Floats, rate: int) -> None:
    """16-bit, in the format of the name's suffix."""
    soundfile.write(path, to_16_bits(samples), rate, "PCM_16")


def to_16_bits(samples: Floats) -> Ints:
    """Samples past full scale are limited."""
    return np.clip(np.round(samples * 32768), -32768, 32767).astype(np.int16)


def audio_files(folder: Path) -> list[Path]:
    """The audio files in and below a folder, sorted, without hidden ones such as macOS's `._a.wav`."""
    return [path for path in visible_files(folder) if path.suffix.lower() in AUDIO_SUFFIXES]


def _promises_more(header: bytes, sound: Any) -> bool:
    """libsndfile reads a truncated WAV or SPHERE file without complaint."""
    if sound.format == "NIST":
        count = re.search(rb"sample_count -i (\d+)", header)
        # Some writers count the samples of all channels.
        return bool(count and int(count[1]) > sound.frames and int(count[1]) != sound.frames * sound.channels)
    sizes = re.search(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
    return bool(sizes and int(sizes[2]) + 1 < int(sizes[1]) < UNKNOWN_WAV_BYTES)


def _as_pcm(sound: Any) -> io.BytesIO:
    """GSM and ADPCM can only be read from the start."""
    wav = io.BytesIO()
    soundfile.write(wav, sound.read(sound.frames, "int16"), sound.samplerate, "PCM_16", format="WAV")
    wav.seek(0)
    return wav
