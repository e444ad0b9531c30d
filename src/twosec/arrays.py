"""Array types and index arithmetic. Samples and features are float32; statistics and parameters float64."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]  # names or numbers


def ranges(starts: Ints, counts: Ints, step: int = 1) -> Ints:
    """`counts[i]` values from each `starts[i]` on, `step` apart, joined."""
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.asarray(np.repeat(starts, counts) + step * within, dtype=np.int64)


def blocks(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, `size` at a time, so that temporaries stay in the cache."""
    return (slice(first, min(first + size, count)) for first in range(0, count, size))
