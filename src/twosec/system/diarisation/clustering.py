"""Grouping the windows of a minute or so into voices: too many clusters first, then merges."""

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.diarisation.clusters import Clusters

FIRST_CLUSTERS = 10
WINDOWS_PER_FIRST_CLUSTER = 2
SECONDS_PER_FIRST_CLUSTER = 1.2
MOST_PASSES = 6


def cluster_windows(windows: Clusters, least: int, most: int) -> Ints:
    """Each window's voice, from 0. There are `least` to `most` voices, if there are that many windows."""
    supported = first_clusters(len(windows), windows.seconds.sum())
    similarity = _similarity(windows)
    labels = ward_clusters(similarity, max(supported, least + 1 if least > 1 else 1))
    while labels.max():
        labels = _reassigned(labels, similarity, windows.seconds)
        log_odds, merging = windows.grouped(labels).closest_pair()
        if len(merging) <= least or (log_odds > 0 and len(merging) <= most):
            break
        labels = merging[labels]
    return labels


def first_clusters(windows: int, seconds: float) -> int:
    """How many this much speech supports."""
    return min(FIRST_CLUSTERS, windows // WINDOWS_PER_FIRST_CLUSTER, int(seconds / SECONDS_PER_FIRST_CLUSTER))


def _similarity(windows: Clusters) -> Floats:
    """[windows, windows]: the mean cosine of timbre and network, about the centre of these windows."""
    directions = [
        unit_length(vectors - np.average(vectors, axis=0, weights=windows.seconds))
        for cue, vectors in windows.means.items()
        if cue != "pitch"
    ]
    return np.asarray(np.mean([vectors @ vectors.T for vectors in directions], axis=0))


def ward_clusters(similarity: Floats, count: int) -> Ints:
    """Ward's clustering by Lance and Williams' update. Importing SciPy's would take longer than diarising."""
    costs, sizes, labels = 1 - similarity, np.ones(len(similarity)), np.arange(len(similarity))
    np.fill_diagonal(costs, np.inf)
    for _ in range(len(labels) - count):
        a, b = np.unravel_index(costs.argmin(), costs.shape)
        joined = (sizes[a] + sizes) * costs[a] + (sizes[b] + sizes) * costs[b] - sizes * costs[a, b]
        costs[a] = costs[:, a] = joined / (sizes[a] + sizes[b] + sizes)
        costs[b] = costs[:, b] = np.inf
        sizes[a] += sizes[b]
        labels[labels == b] = a
    return np.unique(labels, return_inverse=True)[1]


def _reassigned(labels: Ints, similarity: Floats, seconds: Floats) -> Ints:
    """Spherical k-means. A window is left out of its cluster while it chooses, or it would never move."""
    labels, members = labels.copy(), np.eye(labels.max() + 1)[labels] * seconds[:, None]
    for _ in range(MOST_PASSES):
        before = labels.copy()
        for window in np.argsort(seconds):
            if np.count_nonzero(labels == labels[window]) > 1:
                members[window] = 0
                products = similarity @ members
                lengths = np.sqrt(np.abs(np.einsum("wc,wc->c", members, products)) + 1e-9)
                labels[window] = np.argmax(products[window] / lengths)
                members[window, labels[window]] = seconds[window]
        if (labels == before).all():
            break
    return labels
