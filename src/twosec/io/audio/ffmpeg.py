"""Decoding with FFmpeg's libraries, through PyAV. A stream's length is what comes out, not what it states."""

import functools
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
import soxr

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.io.audio.limits import check_limits
from twosec.io.audio.spool import Track
from twosec.io.audio.streams import HEADER_BYTES, Stream, signature_of

CHUNK_SECONDS = 4
WARM_UP_SECONDS = 0.5

# Streams with no header at all can only be told by name.
HEADERLESS_FORMATS = {".g722": "g722", ".722": "g722", ".g729": "g729", ".gsm": "gsm", ".sln": "sln"}

# PyAV 18, the last for Python 3.11, must be told to pass over tags that aren't UTF-8. 19 has no such option.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}

# A new decoder of these needs only the stream's extradata and a few packets to take up the stream.
_RESUMABLE = frozenset(
    {"aac", "ac3", "alac", "eac3", "flac", "mp2", "mp2float", "mp3float", "opus", "vorbis"}
)

# To apply an MP4's edit list, FFmpeg copies its index of packets: 130 MB more for a day of audio.
_MOST_EDITED_PACKETS = 1_500_000

# A tag between joined files, or a cut last frame, spoils a packet and no speech.
_HARMLESS_PACKETS = 2
_GREATEST_DAMAGED_SHARE = 0.5

# Phones may send only comfort noise in pauses. The FFmpeg of PyAV 18 refuses those packets.
_AMR_PAUSE_BYTES = 6
_AMR_PACKETS_A_SECOND = 50


def has_audio(descriptor: int, stream: Stream, name: str) -> bool | None:
    """None if the format is unknown."""
    with suppress(av.FFmpegError), _open(descriptor, stream, name) as container:
        return bool(container.streams.audio)
    return None


def decode_stream(descriptor: int, stream: Stream, name: str, tracks: list[Track]) -> None:
    """Append each audio track to its place in `tracks`, all at the rate of the first."""
    try:
        with _open(descriptor, stream, name) as container:
            if not container.streams.audio:
                raise UnusableAudio(f"{name} has no audio track")
            if not (known := [audio for audio in container.streams.audio if audio.codec_context]):
                raise UnusableAudio(f"{name} is in a codec that FFmpeg can't decode")
            decoders = {
                audio.index: _TrackDecoder(audio, tracks, place, name) for place, audio in enumerate(known)
            }
            is_whole = _feed(container.demux(known), decoders)
    except av.FFmpegError as error:
        raise UnusableAudio(f"{name} is not audio, or is damaged or truncated ({error.strerror})") from None
    damaged = sum(decoder.damaged for decoder in decoders.values())
    packets = sum(decoder.packets for decoder in decoders.values())
    if damaged > _GREATEST_DAMAGED_SHARE * packets:
        raise UnusableAudio(f"{name} is not audio, or is damaged: {damaged} of its {packets} packets are bad")
    if damaged > _HARMLESS_PACKETS:
        logging.getLogger(__name__).warning(
            f"{name}: {damaged} of {packets} packets are damaged, and left out"
        )
    if not is_whole:
        logging.getLogger(__name__).warning(f"{name} is damaged or truncated; it is read as far as it goes")


def _open(descriptor: int, stream: Stream, name: str) -> Any:
    """PyAV's container, to be closed by the caller."""
    # Not as a Python file, in whose callbacks Ctrl-C would pass for the end of the audio. With no other
    # protocol allowed, a playlist can't make FFmpeg open other files or the network.
    options = {"fd": str(descriptor), "protocol_whitelist": "subfile,fd"}
    if stream.header_understates:
        options["ignore_length"] = "1"
    header = os.pread(descriptor, HEADER_BYTES, stream.start)
    open_with = functools.partial(
        av.open,
        f"subfile,,start,{stream.start},end,{stream.end},,:fd:",
        format=None if signature_of(header) else HEADERLESS_FORMATS.get(Path(name).suffix.lower()),
        **_LENIENT_TAGS,
    )
    if header[4:8] == b"ftyp":
        unedited = open_with(container_options=options | {"advanced_editlist": "0"})
        if sum(track.frames for track in unedited.streams) > _MOST_EDITED_PACKETS:
            return unedited
        unedited.close()
    return open_with(container_options=options)


def _feed(packets: Iterator[Any], decoders: dict[int, "_TrackDecoder"]) -> bool:
    """Returns whether the container could be read to its end."""
    is_whole = True
    try:
        for packet in packets:
            if packet.size:
                decoders[packet.stream_index].add(packet)
    except av.FFmpegError:
        is_whole = False
    for decoder in decoders.values():
        decoder.finish()
    return is_whole


class _TrackDecoder:
    """Decodes one track's packets, and passes them to its Track a chunk at a time."""

    def __init__(self, stream: Any, tracks: list[Track], place: int, name: str) -> None:
        self._context, self._tracks, self._place, self._name = stream.codec_context, tracks, place, name
        self.packets = self.damaged = 0
        self._packets: list[Any] = []
        self._frames: list[Any] = []
        self._warm_up: list[bytes] = []
        self._seconds, self._is_regular = 0.0, True
        self._resampler: Any = None
        self._codec = _Codec(self._context.name, self._context.extradata)

    def add(self, packet: Any) -> None:
        self.packets += 1
        try:
            frames = self._context.decode(packet)
        except av.FFmpegError:
            is_pause = self._codec.name.startswith("amr") and packet.size <= _AMR_PAUSE_BYTES
            frames = [_amr_pause(self._context)] if is_pause else []
            self.damaged += not is_pause
        # A chunk ends only before a packet with audio, so a trimmed last packet is in the last chunk.
        if (
            frames
            and self._frames
            and (self._seconds >= CHUNK_SECONDS or _form(frames[0]) != _form(self._frames[0]))
        ):
            self._store_chunk(is_last=_form(frames[0]) != _form(self._frames[0]))
        self._packets.append(packet)
        self._frames += frames
        self._is_regular &= bool(frames)
        for frame in frames:
            self._seconds += frame.samples / frame.sample_rate

    def finish(self) -> None:
        with suppress(av.FFmpegError):
            self._frames += self._context.decode(None)
        if self._frames:
            self._store_chunk(is_last=True)

    def _store_chunk(self, is_last: bool) -> None:
        """`is_last` if no more frames of this rate, format and number of channels follow."""
        rate, channels, _ = form = _form(self._frames[0])
        # Only a damaged packet gives frames of several forms.
        self._frames = [frame for frame in self._frames if _form(frame) == form]
        check_limits(self._name, rate, channels, 0)
        while len(self._tracks) <= self._place:
            self._tracks.append(Track(self._tracks[0].rate if self._tracks else rate))
        track, packets = self._tracks[self._place], [*map(bytes, self._packets)]
        resumable = self._codec.name in _RESUMABLE and self._is_regular and self._warm_up and not is_last
        if resumable and rate == track.rate and track.is_over_budget:
            count = sum(frame.samples for frame in self._frames)
            track.add_packets(self._warm_up + packets, count, channels, self._codec.decode)
        elif len(samples := self._resampled(_samples_of(self._frames), rate, track.rate, is_last)):
            track.add_samples(samples)
        track.recorded_rate = max(track.recorded_rate, self._codec.recorded_rate or track.rate)
        check_limits(self._name, track.rate, track.channels, track.frames)
        self._warm_up = [] if is_last else packets[-2 - int(len(packets) * WARM_UP_SECONDS / CHUNK_SECONDS) :]
        self._packets, self._frames, self._seconds, self._is_regular = [], [], 0.0, True

    def _resampled(self, samples: Floats, rate: int, new_rate: int, is_last: bool) -> Floats:
        if rate == new_rate:
            return samples
        resampler = self._resampler or soxr.ResampleStream(rate, new_rate, samples.shape[1])
        self._resampler = None if is_last else resampler
        return np.asarray(resampler.resample_chunk(samples, last=is_last))


def _amr_pause(context: Any) -> Any:
    """A packet's length of silence, so that later speech keeps its time."""
    frame = av.AudioFrame(context.format, context.layout, context.sample_rate // _AMR_PACKETS_A_SECOND)
    frame.sample_rate = context.sample_rate
    for plane in frame.planes:
        plane.update(bytes(plane.buffer_size))
    return frame


def _form(frame: Any) -> tuple[int, int, str]:
    return frame.sample_rate, frame.layout.nb_channels, f"{frame.layout.name} {frame.format.name}"


def _samples_of(frames: Sequence[Any]) -> Floats:
    """float32 [samples, channels], from frames of one form.

    Not by PyAV's resampler, which holds on to its buffers until the garbage collector runs.
    """
    fifo = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        fifo.write(frame)
    joined: Any = fifo.read()
    values = joined.to_ndarray()
    values = values.T if joined.format.is_planar else values.reshape(joined.samples, -1)
    if values.dtype.kind == "f":
        with np.errstate(over="ignore"):  # a reader refuses what overflows
            return np.ascontiguousarray(values, np.float32)
    full_scale = 2.0 ** (8 * values.itemsize - 1)
    return np.ascontiguousarray(values / full_scale - (values.dtype.kind == "u"), np.float32)


@dataclass(frozen=True)
class _Codec:
    name: str
    extradata: bytes | None

    @property
    def recorded_rate(self) -> int | None:
        """Opus always decodes at 48 kHz, but its header gives the rate that went in."""
        if self.name != "opus" or not self.extradata:
            return None
        given = int.from_bytes(self.extradata[12:16], "little")
        return next((rate for rate in (8000, 12000, 16000, 24000) if 0 < given <= rate), None)

    def decode(self, packets: list[bytes]) -> Floats:
        """With a new decoder each time, so that the result never depends on what was read before."""
        context: Any = av.CodecContext.create(self.name, "r")
        context.extradata = self.extradata
        frames = []
        for packet in packets:
            with suppress(av.FFmpegError):  # the first may refer to packets before it
                frames += context.decode(av.Packet(packet))
        return _samples_of([frame for frame in frames if _form(frame) == _form(frames[-1])])
