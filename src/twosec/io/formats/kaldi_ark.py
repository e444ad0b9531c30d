"""Kaldi's ark files, binary, compressed or text, decoded by Kaldi's own code in kaldi-native-io.

That code allocates whatever a header asks for, so a matrix is first checked to lie within its file.
"""

import math
import mmap
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError

_KEY = re.compile(rb"\s*([^\0- ]{1,4096})[ \t]")
_BLANK = re.compile(rb"\s*\Z")
_TEXT_MATRIX = re.compile(rb"\s*\[[^]\0]*]")
_BINARY_TOKEN = re.compile(rb"\0B([FD][MV]|CM[23]?) ")

# By token: the struct format of the shape, the bytes of a value, and the bytes of a column's header.
_LAYOUTS = {
    b"FM": ("<xixi", 4, 0),
    b"DM": ("<xixi", 8, 0),
    b"FV": ("<xi", 4, 0),
    b"DV": ("<xi", 8, 0),
    b"CM": ("<8xii", 1, 8),
    b"CM2": ("<8xii", 2, 0),
    b"CM3": ("<8xii", 1, 0),
}

_Bytes = bytes | mmap.mmap


def read_ark(path: Path | str) -> Iterator[tuple[str, Floats]]:
    """Each key with its [rows, columns]; a vector is one row."""
    return ((key, read_matrix_at(path, offset)) for key, offset in _offsets(path).items())


def read_matrix_at(path: Path | str, offset: int) -> Floats:
    import kaldi_native_io

    with _mapped(path) as content:
        _matrix_end(content, offset, path)
        is_vector = content[offset : offset + 4] in (b"\0BFV", b"\0BDV")
    kind = kaldi_native_io.FloatVector if is_vector else kaldi_native_io.FloatMatrix
    try:
        # A name that starts with / and ends in an offset is never taken for a command.
        return np.array(kind.read(f"{Path(path).absolute()}:{offset}").numpy(), ndmin=2)
    except (RuntimeError, UnicodeDecodeError):  # the latter if its message quotes a stray byte
        raise _damaged(path, offset) from None


def read_piped_matrix(output: IO[bytes]) -> Floats:
    """What a command in feats.scp wrote: one matrix, with no id."""
    try:
        return read_matrix_at(output.name, 0)
    except UserError:
        raise UserError("the command wrote no whole Kaldi matrix") from None


def write_ark(
    path: Path | str, matrices: Iterable[tuple[str, Floats]], as_vectors: bool = False
) -> dict[str, int]:
    """Returns the offset of each matrix, for an scp file."""
    offsets = {}
    # kaldi-native-io's writer only prints a warning if the disk fills as it closes the file.
    with Path(path).open("wb") as file:
        for key, matrix in matrices:
            file.write(f"{key} ".encode())
            offsets[key] = file.tell()
            if not as_vectors:
                file.write(b"\0BFM " + struct.pack("<bibi", 4, len(matrix), 4, matrix.shape[1]))
            elif len(matrix) == 1:
                file.write(b"\0BFV " + struct.pack("<bi", 4, matrix.size))
            else:
                raise UserError(f"{key} has {len(matrix)} rows, and so is no vector; leave out --vectors")
            file.write(np.asarray(matrix, "<f4").tobytes())
    return offsets


def _offsets(path: Path | str) -> dict[str, int]:
    offsets: dict[str, int] = {}
    with _mapped(path) as content:
        position = 0
        while not _BLANK.match(content, position):
            if not (match := _KEY.match(content, position)):
                raise UserError(f"{path} is not a Kaldi archive, or is damaged: no id at byte {position}")
            if (key := match[1].decode(errors="replace")) in offsets:
                raise UserError(f"{key} stands twice in {path}; remove or rename one")
            offsets[key] = match.end()
            position = _matrix_end(content, match.end(), path)
    return offsets


def _matrix_end(content: _Bytes, offset: int, path: Path | str) -> int:
    if text := _TEXT_MATRIX.match(content, offset):
        return text.end()
    if token := _BINARY_TOKEN.match(content, offset):
        form, value_bytes, column_bytes = _LAYOUTS[token[1]]
        if (values_start := token.end() + struct.calcsize(form)) <= len(content):
            shape = struct.unpack_from(form, content, token.end())
            end: int = values_start + math.prod(shape) * value_bytes + shape[-1] * column_bytes
            if (min(shape) > 0 or not any(shape)) and end <= len(content):
                return end
    raise _damaged(path, offset)


@contextmanager
def _mapped(path: Path | str) -> Iterator[_Bytes]:
    with Path(path).open("rb") as file:
        if not file.read(1):  # an empty file can't be mapped
            yield b""
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            yield content


def _damaged(path: Path | str, offset: int) -> UserError:
    return UserError(f"{path} has no whole Kaldi matrix at byte {offset}")
