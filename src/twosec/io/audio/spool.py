"""Decoded audio in a temporary file, so that any stretch of it can be read in little memory.

A day of compressed audio would fill a disk as samples. So past a budget, chunks are kept as their packets,
and decoded again when they are read.
"""

import bisect
import os
import tempfile
import weakref
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, blocks

SAMPLE_BUDGET_BYTES = 2**27

# How far the resampler looks either way.
_FILTER_SAMPLES = 400
_RESAMPLED_AT_ONCE = 2**18

Decode = Callable[[list[bytes]], Floats]
"""From packets to [samples, channels]."""


class _Chunk(NamedTuple):
    first: int
    frames: int
    channels: int
    offset: int
    size: int
    form: str | Decode
    """The type of its samples, or what decodes its packets."""


class Track:
    """One audio track. A part with fewer channels than the rest repeats them."""

    def __init__(self, rate: int) -> None:
        self.rate, self.frames, self.channels = rate, 0, 0
        self.recorded_rate = 0
        """If it is known: the rate before a codec raised it."""
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._chunks: list[_Chunk] = []
        self._last_read: tuple[_Chunk, Floats] | None = None

    @property
    def is_over_budget(self) -> bool:
        return self._file.tell() > SAMPLE_BUDGET_BYTES

    def add_samples(self, samples: Floats) -> None:
        """[samples, channels], kept in 16 bits if that loses nothing."""
        with np.errstate(invalid="ignore", over="ignore"):
            integers = (samples * 32768).astype(np.int16)
        stored = integers if np.array_equal(integers / np.float32(32768), samples) else samples
        self._add(stored.tobytes(), len(samples), samples.shape[1], stored.dtype.name)

    def add_packets(self, packets: Sequence[bytes], frames: int, channels: int, decode: Decode) -> None:
        """The chunk is the last `frames` of what they decode to. The rest only warms the decoder up."""
        sizes = np.array([len(packets), *map(len, packets)], np.uint32)
        self._add(sizes.tobytes() + b"".join(packets), frames, channels, decode)

    def read(self, first: int, count: int) -> Floats:
        """[count, channels], with silence past the end."""
        samples = np.zeros((count, self.channels), np.float32)
        places = (
            bisect.bisect(self._chunks, at, key=lambda chunk: chunk.first)
            for at in (first, first + count - 1)
        )
        for chunk in self._chunks[next(places) - 1 : next(places)]:
            skipped, at = max(first - chunk.first, 0), max(chunk.first - first, 0)
            part = self._load(chunk)[skipped : skipped + count - at]
            samples[at : at + len(part)] = part[:, np.arange(self.channels) % chunk.channels]
        return samples

    def _add(self, content: bytes, frames: int, channels: int, form: str | Decode) -> None:
        self._chunks.append(_Chunk(self.frames, frames, channels, self._file.tell(), len(content), form))
        self._file.write(content)
        self._file.flush()
        self.frames, self.channels = self.frames + frames, max(self.channels, channels)

    def _load(self, chunk: _Chunk) -> Floats:
        if self._last_read and self._last_read[0] is chunk:
            return self._last_read[1]
        content = os.pread(self._file.fileno(), chunk.size, chunk.offset)  # forked jobs share the file
        if isinstance(chunk.form, str):
            stored = np.frombuffer(content, chunk.form).reshape(-1, chunk.channels)
            samples: Floats = stored / np.float32(32768 if chunk.form == "int16" else 1)
        else:
            count = int(np.frombuffer(content, np.uint32, 1)[0])
            sizes = np.frombuffer(content, np.uint32, count, offset=4).astype(int)
            ends = 4 * (1 + count) + sizes.cumsum()
            packets = [content[end - size : end] for size, end in zip(sizes, ends, strict=True)]
            samples = chunk.form(packets)[-chunk.frames :]
        self._last_read = chunk, samples
        return samples


class Spooled:
    """A file's tracks side by side, as channels: call recorders give each party a track."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks = tracks
        recorded_rate = max(track.recorded_rate or track.rate for track in tracks)
        self.rate = tracks[0].rate if tracks[0].rate % recorded_rate else recorded_rate
        self._factor = tracks[0].rate // self.rate
        self.frames = max(track.frames for track in tracks) // self._factor
        self.channels = sum(track.channels for track in tracks)

    def read(self, first: int, count: int) -> Floats:
        if self._factor == 1:
            return self._read_tracks(first, count)
        samples = np.empty((count, self.channels), np.float32)
        for rows in blocks(count, _RESAMPLED_AT_ONCE):
            samples[rows] = self._at_recorded_rate(first + rows.start, len(samples[rows]))
        return samples

    def _at_recorded_rate(self, first: int, count: int) -> Floats:
        import soxr

        before = min(first, _FILTER_SAMPLES)
        raised = self._read_tracks(
            (first - before) * self._factor, (before + count + _FILTER_SAMPLES) * self._factor
        )
        return np.asarray(soxr.resample(raised, self._factor, 1)[before : before + count])

    def _read_tracks(self, first: int, count: int) -> Floats:
        return np.hstack([track.read(first, count) for track in self._tracks])
