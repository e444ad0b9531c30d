"""Recordings that can't be read in place: each of their streams is decoded once, into a spool."""

import io
import os
from collections.abc import Sequence
from typing import Any

import soundfile

from twosec.errors import UnusableAudio
from twosec.io.audio.limits import check_limits
from twosec.io.audio.spool import Spooled, Track
from twosec.io.audio.streams import Stream

_BLOCK_FRAMES = 2**16


def decode_streams(descriptor: int, streams: Sequence[Stream], name: str) -> Spooled:
    tracks: list[Track] = []
    for stream in streams:
        if stream.decoder == "desphere":
            _decode_shorten(descriptor, stream, name, tracks)
        else:
            from twosec.io.audio.ffmpeg import decode_stream

            decode_stream(descriptor, stream, name, tracks)
    return _spooled(tracks, name)


def decode_sound(sound: Any, name: str) -> Spooled:
    """GSM and G.721, which libsndfile can only read from the start."""
    tracks: list[Track] = []
    _append(sound, name, tracks)
    return _spooled(tracks, name)


def _decode_shorten(descriptor: int, stream: Stream, name: str, tracks: list[Track]) -> None:
    import desphere

    try:
        wav = desphere.transcode_bytes(os.pread(descriptor, stream.end - stream.start, stream.start))
    except desphere.DesphereError as error:
        raise UnusableAudio(f"{name} is damaged or truncated: {error}") from None
    with soundfile.SoundFile(io.BytesIO(wav)) as sound:
        _append(sound, name, tracks)


def _append(sound: Any, name: str, tracks: list[Track]) -> None:
    check_limits(name, sound.samplerate, sound.channels, sound.frames)
    if not tracks:
        tracks.append(Track(sound.samplerate))
    if sound.samplerate != tracks[0].rate:
        raise UnusableAudio(f"{name} joins recordings of different sample rates; split it")
    while len(samples := sound.read(_BLOCK_FRAMES, "float32", always_2d=True)):
        tracks[0].add_samples(samples)


def _spooled(tracks: list[Track], name: str) -> Spooled:
    if not (sounding := [track for track in tracks if track.frames]):
        raise UnusableAudio(f"{name} has a header and no audio")
    return Spooled(sounding)
