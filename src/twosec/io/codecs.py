"""The formats that libsndfile can't read, through the `codecs` extra: shorten, m4a and AMR."""

import importlib
import io
from types import ModuleType
from typing import IO

import numpy as np
import soundfile

from twosec.errors import UnusableAudio, UserError


def is_needed_for(header: bytes) -> bool:
    return _is_shorten(header) or header.startswith(b"#!AMR") or header[4:8] == b"ftyp"


def to_wav(file: IO[bytes], header: bytes, name: str) -> io.BytesIO:
    if _is_shorten(header):
        return _from_shorten(file, _extra("desphere", f"{name} is shorten-compressed SPHERE"), name)
    return _from_container(file, _extra("av", f"{name} is m4a or AMR"), name)


def _is_shorten(header: bytes) -> bool:
    return header.startswith(b"NIST_1A") and b"embedded-shorten" in header


def _extra(module: str, reason: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise UserError(
            f'{reason}, which needs the codecs extra: pip install "/path/to/twosec[codecs]"'
        ) from None


def _from_shorten(file: IO[bytes], desphere: ModuleType, name: str) -> io.BytesIO:
    try:
        return io.BytesIO(desphere.transcode_bytes(file.read()))
    except desphere.DesphereError as error:
        raise UnusableAudio(f"{name} is damaged or truncated: {error}") from None


def _from_container(file: IO[bytes], av: ModuleType, name: str) -> io.BytesIO:
    try:
        with av.open(file, "r") as container:
            if not container.streams.audio:
                raise UnusableAudio(f"{name} has no audio track")
            planar = av.AudioResampler(format="fltp")
            frames = [part for frame in container.decode(audio=0) for part in planar.resample(frame)]
    except av.FFmpegError as error:
        raise UnusableAudio(f"{name} is damaged or truncated: {error.strerror}") from None
    if not frames:
        raise UnusableAudio(f"{name} has a header and no audio")
    wav = io.BytesIO()
    samples = np.hstack([frame.to_ndarray() for frame in frames]).T
    soundfile.write(wav, samples, frames[0].sample_rate, "FLOAT", format="WAV")
    wav.seek(0)
    return wav
