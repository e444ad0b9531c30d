"""Dynamic time warping: the cheapest monotonic alignment of two sequences of frames, end to end.

The steps are Sakoe and Chiba's symmetric ones: a frame of either sequence, or of both at twice the cost.
So every path has the same total weight, and costs can be compared between pairs of any lengths.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from twosec.arrays import Floats, Ints, blocks, ranges
from twosec.compiled import compiled

# The distances of this many frames to a template stay in the cache between the product and the recursion.
BLOCK_FRAMES = 512
# Finite, since the compiled code may assume that nothing is infinite.
_UNREACHABLE = np.float32(1e30)


def dtw_distances(templates: Sequence[Floats], tests: Sequence[Floats]) -> Floats:
    """[templates, tests]: the mean Euclidean distance along the best path. Each is [frames, dim]."""
    rows, places, lengths = _joined(tests)
    distances = np.empty((len(templates), len(tests)))
    for template_distances, template in zip(distances, templates, strict=True):
        costs, totals = np.empty(len(template), np.float32), np.empty(len(rows), np.float32)
        for block, squares in _squared_distances(rows, template):
            _advance(squares, places[block], costs, totals[block])
        template_distances[:] = totals[np.cumsum(lengths) - 1] / (len(template) + lengths - 1)
    return distances


def unordered_distances(templates: Sequence[Floats], tests: Sequence[Floats]) -> Floats:
    """As `dtw_distances`, were each frame of either side free to meet its nearest in the other."""
    rows, _, lengths = _joined(tests)
    test_of = np.repeat(np.arange(len(tests)), lengths)
    distances = np.empty((len(templates), len(tests)))
    for template_distances, template in zip(distances, templates, strict=True):
        to_template = np.empty(len(rows), np.float32)
        to_tests = np.full((len(tests), len(template)), _UNREACHABLE)
        for block, squares in _squared_distances(rows, template):
            to_template[block] = squares.min(axis=1)
            _keep_least(squares, test_of[block], to_tests)
        totals = np.bincount(test_of, np.sqrt(to_template.clip(0))) + np.sqrt(to_tests.clip(0)).sum(axis=1)
        template_distances[:] = totals / (len(template) + lengths)
    return distances


def _joined(tests: Sequence[Floats]) -> tuple[Floats, Ints, Ints]:
    """Every frame x as the row [x, |x|², 1], its place in its test, and the tests' lengths."""
    frames, lengths = np.concatenate(tests, dtype=np.float32), np.array([len(test) for test in tests])
    rows = np.column_stack([frames, np.square(frames).sum(axis=1), np.ones(len(frames), np.float32)])
    return rows, ranges(np.zeros_like(lengths), lengths), lengths


def _squared_distances(rows: Floats, template: Floats) -> Iterator[tuple[slice, Floats]]:
    """[frames, template frames] for each block of rows: |x|² - 2 x·y + |y|², as one matrix product."""
    squares = np.square(template).sum(axis=1)
    columns = np.vstack([-2 * template.T, np.ones(len(template)), squares], dtype=np.float32)
    return ((block, rows[block] @ columns) for block in blocks(len(rows), BLOCK_FRAMES))


@compiled(fastmath=True)
def _keep_least(squares: Floats, test_of: Ints, least: Floats) -> None:
    for frame in range(len(squares)):
        row, test_least = squares[frame], least[test_of[frame]]
        for n in range(len(row)):
            test_least[n] = min(test_least[n], row[n])


@compiled(fastmath=True)
def _advance(squares: Floats, places: Ints, costs: Floats, totals: Floats) -> None:
    """Take `costs`, the cheapest path to each template frame, through test frames at these `places`.

    `squares` are [frames, template frames] squared distances. `totals` get each frame's last cost.
    """
    size = len(costs)
    distances, from_before = np.empty(size, np.float32), np.empty(size, np.float32)
    for frame in range(len(squares)):
        row = squares[frame]
        for n in range(size):
            distances[n] = np.sqrt(max(row[n], np.float32(0)))
        if places[frame]:
            from_before[0] = costs[0]
            for n in range(size - 1):  # apart from the loop below, so that it is vectorised
                from_before[n + 1] = min(costs[n + 1], costs[n] + distances[n + 1])
        else:
            from_before[:] = _UNREACHABLE
            from_before[0] = 0
        cost = _UNREACHABLE
        for n in range(size):
            cost = min(cost, from_before[n]) + distances[n]
            costs[n] = cost
        totals[frame] = cost
