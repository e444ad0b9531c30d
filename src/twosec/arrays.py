"""Array types and index arithmetic. Samples and features are float32; statistics and parameters float64."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[Any]  # NumPy's stubs know only complex128 in its FFTs
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]  # names or numbers
Item = TypeVar("Item")

# Once glibc has seen a block this large freed, it keeps smaller ones for reuse (see mallopt(3)). Until then
# it hands every block's temporaries back to the system, and faults their pages in again for the next.
np.empty(30 * 2**20, np.uint8)


def ranges(starts: Ints, counts: Ints, step: int = 1) -> Ints:
    """`counts[i]` values from each `starts[i]` on, `step` apart, joined."""
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.asarray(np.repeat(starts, counts) + step * within, dtype=np.int64)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, `size` at a time, so that temporaries stay in the cache."""
    return (slice(first, min(first + size, count)) for first in range(0, count, size))


def stack_padded(vectors: Sequence[Floats]) -> Floats:
    """float32 [vectors, longest], the shorter ones ending in zeros."""
    stacked = np.zeros((len(vectors), max(map(len, vectors))), np.float32)
    for row, vector in zip(stacked, vectors, strict=True):
        row[: len(vector)] = vector
    return stacked


def evenly_ordered(items: Sequence[Item]) -> list[Item]:
    """In an order in which the first few, however many, lie evenly over the whole."""
    golden_ratio = (1 + 5**0.5) / 2
    return [items[place] for place in sorted(range(len(items)), key=lambda place: place * golden_ratio % 1)]


@contextmanager
def unbuffered() -> Iterator[None]:
    """NumPy copies rows of a few hundred values to a buffer before it broadcasts, which halves its speed."""
    size = np.setbufsize(16)
    try:
        yield
    finally:
        np.setbufsize(size)
