"""What a file holds, by its bytes: where each stream lies in it, and which decoder reads that.

libsndfile reads plain WAV, SPHERE and FLAC in place, and is quick to start, but believes their headers. So it
gets a file only if the header accounts for it. FFmpeg decodes all else to its end, and counts the samples.
"""

import itertools
import os
import re
from typing import Literal, NamedTuple

from twosec.errors import UnusableAudio

HEADER_BYTES = 1024

# Programs that write to a pipe can't know the length, and put about this much in the header.
UNKNOWN_WAV_BYTES = 0x7FFF0000

TRUNCATION_REMEDY = "copy it again, or save what is there with `ffmpeg -i FILE NEW.wav`"

# Less than this after a WAV's last chunk is padding or a tag. As audio it would last 32 ms at most.
_SPARE_BYTES = 256
_SCANNED_BYTES = 2**22

# PCM, float, A-law, mu-law, GSM and G.721
_LIBSNDFILE_WAV_TAGS = (0x01, 0x03, 0x06, 0x07, 0x31, 0x40)
_EXTENSIBLE = 0xFFFE

_WAV = rb"R(?:IFF|IFX|F64)....WAVE"
_MP4 = rb"ftyp(?<=\0\0\0.ftyp)"

# How each container begins. MP3, AAC and MPEG streams have no beginning: joined ones just play on.
_SIGNATURES = (
    _WAV,
    rb"NIST_1A\n",
    rb'fLaC[\0\x80]\0\0"',
    _MP4,
    rb"OggS\0\x02\0{8}",
    rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86\x81\x01",  # Matroska and WebM
    rb"#!AMR(?:-WB)?\n",
    rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",  # WMA and WMV
    rb"FORM....AIF[FC]",
    rb"\.snd\0\0\0",
    rb"caff\0\x01\0\0",
    rb"RIFF....AVI ",
    rb"riff\x2e\x91\xcf\x11",  # Wave64
    rb"FLV\x01.\0\0\0\x09",
    rb"TTA1\x01\0.\0[\x08\x10\x18]\0",
    rb"Creative Voice File\x1a",
    # WavPack: a block at sample 0 whose flags say that it holds the first channels
    rb"wvpk.{5}\x04\0.{5}\0{4}.{5}[" + re.escape(bytes(flags for flags in range(256) if flags & 8)) + b"]",
)


class Stream(NamedTuple):
    """Some bytes of a file that one decoder reads."""

    start: int
    end: int
    decoder: Literal["libsndfile", "ffmpeg", "desphere"]
    header_understates: bool = False


def find_streams(descriptor: int, name: str) -> list[Stream]:
    """One, or several if files were joined end to end."""
    size = os.fstat(descriptor).st_size
    if not (header := os.pread(descriptor, HEADER_BYTES, 0)):
        raise UnusableAudio(f"{name} is empty")
    if _is_exact(descriptor, header, size):
        return [_stream(descriptor, 0, size, name)]
    edges = [*_starts(descriptor, header, size), size]
    return [_stream(descriptor, start, end, name) for start, end in itertools.pairwise(edges)]


def signature_of(header: bytes) -> bytes | None:
    for signature in _SIGNATURES:
        if re.compile(signature, re.DOTALL).match(header, _signature_offset(signature)):
            return signature
    return None


def _signature_offset(signature: bytes) -> int:
    return 4 if signature == _MP4 else 0


def _is_exact(descriptor: int, header: bytes, size: int) -> bool:
    """Whether the header accounts for every byte, which spares the search for a second one."""
    if header.startswith(b"NIST_1A"):
        return HEADER_BYTES + _sphere_bytes(header) == size
    wav = _read_wav_header(descriptor, 0, size) if signature_of(header) == _WAV else None
    return wav is not None and wav.fills(descriptor, size)


def _starts(descriptor: int, header: bytes, size: int) -> list[int]:
    if not (signature := signature_of(header)):
        return [0]
    pattern, found = re.compile(signature, re.DOTALL), set[int]()
    for first in range(0, size, _SCANNED_BYTES):
        block = os.pread(descriptor, _SCANNED_BYTES + 32, first)
        found.update(
            first + match.start() - _signature_offset(signature) for match in pattern.finditer(block)
        )
    # An Ogg file with several tracks begins with a short page for each.
    return [0, *(start for before, start in itertools.pairwise(sorted(found)) if start - before > 200)]


def _stream(descriptor: int, start: int, end: int, name: str) -> Stream:
    header = os.pread(descriptor, HEADER_BYTES, start)
    if header.startswith(b"NIST_1A"):
        if b"embedded-shorten" in header:  # FFmpeg lacks shorten's mu-law mode
            return Stream(start, end, "desphere" if b"law" in _sphere_field(header, b"coding") else "ffmpeg")
        declared, present = _sphere_bytes(header), end - start - HEADER_BYTES
        # Some writers count the samples of all channels.
        if present < declared != present * _sphere_number(header, b"channel_count"):
            raise _truncated(name, present, declared)
        return Stream(start, end, "libsndfile")
    if header.startswith(b"fLaC"):
        # The checksum is filled in with the true length, by an encoder that can go back to the header.
        return Stream(start, end, "libsndfile" if any(header[26:42]) else "ffmpeg")
    if header.startswith((b"FORM\0\0\0\0", b"riff\x2e\x91")):  # FFmpeg refuses piped AIFF and Wave64
        return Stream(start, end, "libsndfile")
    if signature_of(header) != _WAV or not (wav := _read_wav_header(descriptor, start, end)):
        return Stream(start, end, "ffmpeg")
    if (present := end - wav.data_start) + 1 < wav.data_bytes < UNKNOWN_WAV_BYTES:
        raise _truncated(name, present, wav.data_bytes)
    if wav.data_bytes < present and not wav.fills(descriptor, end):
        return Stream(start, end, "ffmpeg", header_understates=True)
    return Stream(start, end, "libsndfile" if wav.is_plain else "ffmpeg")


def _truncated(name: str, present: int, declared: int) -> UnusableAudio:
    if present <= 0:
        return UnusableAudio(f"{name} has a header and no audio")
    return UnusableAudio(
        f"{name} is truncated: it has {present} of its header's {declared} bytes; {TRUNCATION_REMEDY}"
    )


def _sphere_field(header: bytes, ending: bytes) -> bytes:
    match = re.search(ending + rb" -\w+ (\S+)", header)
    return match[1] if match else b""


def _sphere_number(header: bytes, field: bytes) -> int:
    return int(text) if (text := _sphere_field(header, field)).isdigit() else 1


def _sphere_bytes(header: bytes) -> int:
    count, channels, width = (
        _sphere_number(header, field) for field in (b"sample_count", b"channel_count", b"sample_n_bytes")
    )
    return count * channels * width


class _WavHeader(NamedTuple):
    order: Literal["little", "big"]
    is_plain: bool
    data_start: int
    data_bytes: int

    def fills(self, descriptor: int, end: int) -> bool:
        """Whether only further chunks, such as tags, lie between the samples and `end`."""
        position = self.data_start + self.data_bytes
        while end - position > _SPARE_BYTES:
            # A chunk of odd size should be followed by a zero, and isn't always.
            position += position % 2 and os.pread(descriptor, 1, position) == b"\0"
            head = os.pread(descriptor, 8, position)
            if head.startswith(b"ID3") and head[3] < 5:
                return True
            position += 8 + int.from_bytes(head[4:], self.order)
            if not re.fullmatch(rb"[\w ]{4}", head[:4]) or head[:4] in (b"RIFF", b"RIFX", b"RF64"):
                return False
            if head[:4] == b"LIST":  # a tag, even if it is cut short
                position = min(position, end)
        return position <= end + 1


def _read_wav_header(descriptor: int, start: int, end: int) -> _WavHeader | None:
    order: Literal["little", "big"] = "big" if os.pread(descriptor, 4, start) == b"RIFX" else "little"
    position, is_plain, size_64 = start + 12, False, None
    while position + 8 <= end and (chunk := os.pread(descriptor, 36, position))[:4].strip(b"\0"):
        size = int.from_bytes(chunk[4:8], order)
        if chunk.startswith(b"ds64"):
            size_64 = int.from_bytes(chunk[16:24], order)
        elif chunk.startswith(b"fmt "):
            tag, bits, subformat = (int.from_bytes(chunk[at : at + 2], order) for at in (8, 22, 32))
            tag = subformat if tag == _EXTENSIBLE else tag
            is_plain = tag in _LIBSNDFILE_WAV_TAGS and (tag, bits) != (1, 64)
        elif chunk.startswith(b"data"):
            return _WavHeader(order, is_plain, position + 8, size if size_64 is None else size_64)
        position += 8 + size + size % 2
    return None
