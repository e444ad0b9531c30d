"""Matrices of any shapes in one vector, as a speaker model must be."""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Floats

# A float32 holds whole numbers up to 2**24 only, so a count of rows is written as two digits of this base.
_BASE = 4096


def pack(matrices: Sequence[Floats]) -> Floats:
    """A float32 vector: their number, their shapes, and their values."""
    shapes = [(*divmod(len(matrix), _BASE), matrix.shape[1]) for matrix in matrices]
    return np.concatenate([[len(matrices)], *shapes, *map(np.ravel, matrices)], dtype=np.float32)


def unpack(vector: Floats) -> list[Floats]:
    """Whatever follows the last matrix, such as padding, is ignored."""
    matrices, at = [], 1 + 3 * int(vector[0])
    for high, low, columns in vector[1:at].astype(int).reshape(-1, 3).tolist():
        rows = high * _BASE + low
        matrices.append(vector[at : (at := at + rows * columns)].reshape(rows, columns))
    return matrices
