"""Kaldi's ark files, binary, compressed or text.

kaldiio's general readers also run commands and load pickles, so only its matrix readers are called.
"""

import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError


def read_ark(path: Path) -> Iterator[tuple[str, Floats]]:
    """Each key with its [rows, columns]; a vector is one row."""
    seen = set()
    with path.open("rb") as file:
        while key := _read_key(file, path):
            if key in seen:
                raise UserError(f"{key} stands twice in {path}; remove or rename one")
            seen.add(key)
            yield key, _read_matrix(file, path)


def read_matrix_at(path: Path, offset: int) -> Floats:
    with path.open("rb") as file:
        file.seek(offset)
        return _read_matrix(file, path)


def write_ark(path: Path, matrices: Iterable[tuple[str, Floats]]) -> dict[str, int]:
    """Returns the offset of each matrix, for an scp file."""
    from kaldiio.matio import write_array

    offsets = {}
    with path.open("wb") as file:
        for key, matrix in matrices:
            file.write(f"{key} ".encode())
            offsets[key] = file.tell()
            write_array(file, np.ascontiguousarray(matrix, dtype=np.float32))
    return offsets


def _read_key(file: IO[bytes], path: Path) -> str:
    from kaldiio.matio import read_token

    try:
        return (read_token(file) or "").strip()
    except UnicodeDecodeError:
        raise UserError(f"{path} is not a Kaldi archive") from None


def _read_matrix(file: IO[bytes], path: Path) -> Floats:
    from kaldiio.matio import read_ascii_mat, read_matrix_or_vector

    offset = file.tell()
    reader = read_matrix_or_vector if file.read(2) == b"\0B" else read_ascii_mat
    file.seek(offset)
    try:
        return np.atleast_2d(np.asarray(reader(file), dtype=np.float32))
    except (AssertionError, MemoryError, OverflowError, RuntimeError, ValueError, struct.error):
        raise UserError(f"{path} has no whole Kaldi matrix at byte {offset}") from None
