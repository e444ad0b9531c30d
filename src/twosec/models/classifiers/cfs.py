"""Correlation-based feature selection (Hall 1999), as Weka's CfsSubsetEval with BestFirst.

It looks for features that each say much about the class and little about one another.
"""

import math

import numpy as np

from twosec.arrays import Floats, Ints

_PATIENCE = 5  # expansions without a better subset, and the length of the search's queue
_LEAST_GAIN = 1e-5


def select_features(points: Floats, labels: Ints) -> Ints:
    """The chosen columns of `points` [rows, features], in rising order. `labels` count from 0."""
    binned = [np.searchsorted(cut_points(values, labels), values) for values in points.T]
    relevance = np.array([_symmetric_uncertainty(column, labels) for column in binned])
    redundancy = np.eye(len(binned))
    for i, j in zip(*np.tril_indices(len(binned), -1), strict=True):
        # Weka takes no correlation at all to mean a constant feature, and bars it.
        redundancy[i, j] = redundancy[j, i] = _symmetric_uncertainty(binned[i], binned[j]) or 1.0

    chosen = _search_best_first(relevance, redundancy)
    # Then come the "locally predictive" ones: closer to the class than to any feature chosen.
    for feature in np.argsort(-relevance, kind="stable"):
        if feature not in chosen and (redundancy[feature, chosen] <= relevance[feature]).all():
            chosen.append(feature)
    return np.sort(chosen)


def cut_points(values: Floats, labels: Ints) -> list[float]:
    """Where Fayyad and Irani's minimum description length rule cuts a feature, in rising order."""
    order = np.argsort(values, kind="stable")
    values, labels = values[order].astype(np.float64), labels[order]
    cuts, stretches = [], [(0, len(values))]
    while stretches:
        start, stop = stretches.pop()
        if size := _best_split(values[start:stop], labels[start:stop]):
            middle = start + size
            cuts.append(float(values[middle - 1] + values[middle]) / 2)
            stretches += [(start, middle), (middle, stop)]
    return sorted(cuts)


def _best_split(values: Floats, labels: Ints) -> int:
    """How many of the sorted values go below the best cut, or 0 if no cut pays for itself."""
    sizes = np.flatnonzero(np.diff(values)) + 1
    if not len(sizes):
        return 0
    bits = _running_bits(labels)[sizes] + _running_bits(labels[::-1])[len(labels) - sizes]
    size = int(sizes[np.argmax(bits < bits.min() + 1e-7)])  # the first of equals

    whole, below, above = (np.bincount(part) for part in (labels, labels[:size], labels[size:]))
    gain = len(labels) * _entropy(whole) - bits.min()
    spread = [np.count_nonzero(counts) * _entropy(counts) for counts in (whole, below, above)]
    classes = int(np.count_nonzero(whole))
    price = math.log2(len(sizes) * (3**classes - 2)) - spread[0] + spread[1] + spread[2]
    return size if gain > max(price, 1e-7) else 0


def _running_bits(labels: Ints) -> Floats:
    """n times the entropy of the first n labels, for n = 0 ... len(labels)."""
    counts = np.arange(len(labels) + 1)
    n_log_n = counts * np.log2(np.maximum(counts, 1))
    order = np.argsort(labels, kind="stable")
    earlier_in_class = np.empty(len(labels), dtype=np.int64)
    earlier_in_class[order] = counts[:-1] - np.searchsorted(labels[order], labels[order])
    bits: Floats = n_log_n - np.append(0.0, np.diff(n_log_n)[earlier_in_class].cumsum())
    return bits


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))


def _symmetric_uncertainty(first: Ints, second: Ints) -> float:
    """Mutual information over mean entropy, from 0 to 1."""
    apart = _entropy(np.bincount(first)) + _entropy(np.bincount(second))
    shared = apart - _entropy(np.bincount(first * (second.max() + 1) + second))
    # Weka's tolerance and precision, which settle its ties.
    return float(np.float32(2 * shared / apart)) if 2 * shared > 1e-6 * apart else 0.0


def _search_best_first(relevance: Floats, redundancy: Floats) -> list[int]:
    best_merit, best, stale = 0.0, [], 0
    queue: list[tuple[float, list[int]]] = [(0.0, [])]
    while queue and stale < _PATIENCE:
        _, parent = queue.pop(0)
        stale += 1
        for feature in sorted(set(range(len(relevance))) - set(parent)):
            subset = sorted([*parent, feature])
            merit = relevance[subset].sum() / np.sqrt(redundancy[np.ix_(subset, subset)].sum())
            queue.append((merit, subset))
            if merit - best_merit > _LEAST_GAIN:
                best_merit, best, stale = merit, subset, 0
        queue = sorted(queue, key=lambda entry: -entry[0])[:_PATIENCE]
    return best
