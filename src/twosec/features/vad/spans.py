"""From a decision a frame to spans of time, and back. Frame t covers t to t + 1 hundredths of a second."""

import numpy as np

from twosec.arrays import Bools, Floats, Ints, ranges

FRAMES_PER_SECOND = 100


def find_runs(chosen: Bools) -> Ints:
    """[runs, 2]: the first frame of each stretch of chosen frames, and the frame after its last."""
    padded = np.concatenate([[False], chosen, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def mark_runs(runs: Ints, frames: int) -> Bools:
    """[frames]: true inside the runs, which may overlap each other and the ends."""
    first, end = np.clip(runs, 0, frames).T
    chosen = np.zeros(frames, bool)
    chosen[ranges(first, np.maximum(end - first, 0))] = True
    return chosen


def mark_spans(spans: Floats, frames: int) -> Bools:
    """[frames]: true where a frame's centre lies in one of `spans` ([n, 2] seconds)."""
    return mark_runs(np.rint(np.reshape(spans, (-1, 2)) * FRAMES_PER_SECOND).astype(np.intp), frames)


def intersect_spans(spans: Floats, other: Floats) -> Floats:
    """[n, 2]: the times in both. Within each of the two, spans must not overlap."""
    edges = np.concatenate([spans, other]).T.ravel()
    steps = np.repeat([1, -1], len(edges) // 2)
    order = np.lexsort((steps, edges))
    opens = np.flatnonzero(np.cumsum(steps[order]) == 2)
    return np.stack([edges[order][opens], edges[order][opens + 1]], axis=1)


def widen(chosen: Bools, frames: int) -> Bools:
    return mark_runs(find_runs(chosen) + np.array([-frames, frames]), len(chosen))


def drop_short(chosen: Bools, least: int) -> Bools:
    runs = find_runs(chosen)
    return mark_runs(runs[runs[:, 1] - runs[:, 0] >= least], len(chosen))


def fill_gaps(chosen: Bools, longest: int) -> Bools:
    gaps = find_runs(chosen).ravel()[1:-1].reshape(-1, 2)
    return chosen | mark_runs(gaps[gaps[:, 1] - gaps[:, 0] <= longest], len(chosen))


def runs_touching(chosen: Bools, seeds: Bools) -> Bools:
    """The stretches of chosen frames that hold a seed."""
    runs = find_runs(chosen)
    seeds_before = np.r_[0, np.cumsum(seeds)][runs]
    return mark_runs(runs[seeds_before[:, 1] > seeds_before[:, 0]], len(chosen))
