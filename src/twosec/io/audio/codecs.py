"""The formats that libsndfile can't read, through the `codecs` extra: shorten, m4a and AMR."""

import importlib
import itertools
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import IO

import soundfile

from twosec.errors import UnusableAudio, UserError


def is_needed_for(header: bytes) -> bool:
    return _is_shorten(header) or header.startswith(b"#!AMR") or header[4:8] == b"ftyp"


@contextmanager
def as_wav(file: IO[bytes], header: bytes, name: str) -> Iterator[IO[bytes]]:
    """A temporary file."""
    with tempfile.TemporaryFile() as wav:
        if _is_shorten(header):
            wav.write(_from_shorten(file, _extra("desphere", f"{name} is shorten-compressed SPHERE"), name))
        else:
            _from_container(file, _extra("av", f"{name} is m4a or AMR"), name, wav)
        wav.seek(0)
        yield wav


def _is_shorten(header: bytes) -> bool:
    return header.startswith(b"NIST_1A") and b"embedded-shorten" in header


def _extra(module: str, reason: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise UserError(
            f'{reason}, which needs the codecs extra: pip install "/path/to/twosec[codecs]"'
        ) from None


def _from_shorten(file: IO[bytes], desphere: ModuleType, name: str) -> bytes:
    try:
        return bytes(desphere.transcode_bytes(file.read()))
    except desphere.DesphereError as error:
        raise UnusableAudio(f"{name} is damaged or truncated: {error}") from None


def _from_container(file: IO[bytes], av: ModuleType, name: str, target: IO[bytes]) -> None:
    """Frame by frame, as hours of it would not fit in memory."""
    try:
        with av.open(file, "r") as container:
            if not container.streams.audio:
                raise UnusableAudio(f"{name} has no audio track")
            packed = av.AudioResampler(format="flt")
            frames = (part for frame in container.decode(audio=0) for part in packed.resample(frame))
            if (first := next(frames, None)) is None:
                raise UnusableAudio(f"{name} has a header and no audio")
            channels = len(first.layout.channels)
            # RF64 is WAV without its limit of 4 GB.
            with soundfile.SoundFile(target, "w", first.sample_rate, channels, "FLOAT", format="RF64") as wav:
                for frame in itertools.chain([first], frames):
                    wav.write(frame.to_ndarray().reshape(-1, channels))
    except (av.FFmpegError, ValueError) as error:  # the latter if the format changes in mid-stream
        raise UnusableAudio(f"{name} is damaged or truncated: {error}") from None
