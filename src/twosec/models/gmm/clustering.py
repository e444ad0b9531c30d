"""K-means and k-harmonic means: codebooks, and the starts of EM. Points should be near unit scale."""

from collections.abc import Iterator

import numpy as np

from twosec.arrays import Floats, Ints, blocks, unbuffered

BLOCK_DISTANCES = 2**17
CANDIDATES_PER_CENTRE = 4
LEAST_DISTANCE = 1e-6  # squared

# Voicebox stops k-harmonic means after five passes in a row that gain under 0.1 %, or 50 updates.
LEAST_GAIN = 1e-3
IDLE_PASSES = 5
MAX_UPDATES = 50


def random_centres(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    return points[rng.choice(len(points), count, replace=False)]


def spread_centres(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: each next centre is the best of a few points drawn far from those before."""
    chosen, lifted = [rng.integers(len(points))], _lift(points)
    distances = _nearest(lifted, points[chosen])[1]
    while len(chosen) < count:
        reach = np.cumsum(distances, dtype=np.float64)
        candidates = np.searchsorted(reach, rng.random(CANDIDATES_PER_CENTRE) * reach[-1])
        outcomes = np.hstack([squared for _, squared in _squared_distances(lifted, points[candidates])])
        best = np.minimum(outcomes, distances, out=outcomes).sum(axis=1).argmin()
        chosen.append(candidates[best])
        distances = outcomes[best]
    return points[chosen]


def nearest_centres(points: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and the squared distance to it."""
    return _nearest(_lift(points), centres)


def cluster_sums(values: Floats, labels: Ints, count: int) -> Floats:
    """[count, dim]: the sum of the rows that have each label."""
    sums = np.zeros((count, values.shape[1]))
    for rows in blocks(len(values), max(BLOCK_DISTANCES // count, 256)):
        members = np.zeros((rows.stop - rows.start, count), np.result_type(values, np.float32))
        members.reshape(-1)[np.arange(0, members.size, count) + labels[rows]] = 1
        sums += (values[rows].T @ members).T
    return sums


def k_means(points: Floats, centres: Floats, max_updates: int = MAX_UPDATES) -> Floats:
    """Lloyd's algorithm from these first centres. An empty cluster takes the worst-fitted point."""
    cost, lifted = np.inf, _lift(points)
    for _ in range(max_updates):
        labels, distances = _nearest(lifted, centres)
        counts = np.bincount(labels, minlength=len(centres))
        centres = cluster_sums(points, labels, len(centres)) / np.maximum(counts, 1)[:, None]
        if len(empty := np.flatnonzero(counts == 0)):
            centres[empty] = points[np.resize(np.argsort(-distances), len(empty))]
        previous, cost = cost, float(distances.sum(dtype=np.float64))
        if previous - cost <= LEAST_GAIN * cost and not len(empty):
            break
    return centres


def k_harmonic_means(points: Floats, centres: Floats) -> Floats:
    """Zhang's algorithm with exponent 4, as in Voicebox. It depends far less on its start than k-means."""
    lifted, previous, idle = _lift(points), np.inf, 0
    for update in range(MAX_UPDATES + 1):
        cost, pulls = 0.0, np.zeros((len(centres), 1 + points.shape[1]))
        for rows, squared in _squared_distances(lifted, centres):
            # Distances relative to the nearest stay finite when a point lies on a centre.
            least = squared.min(axis=0)
            ratios = np.divide(least, squared, out=squared)
            pull = ratios * ratios
            share = least / pull.sum(axis=0)
            cost += float(least @ share)
            pull *= ratios
            pull *= share * share / least
            pulls += pull @ lifted[:-1, rows].T
        idle = idle + 1 if previous - cost <= LEAST_GAIN * previous < np.inf else 0
        if idle == IDLE_PASSES or update == MAX_UPDATES:
            break
        pulled = pulls[:, -1:] > 0
        centres = np.divide(pulls[:, :-1], pulls[:, -1:], out=centres.astype(np.float64), where=pulled)
        previous = cost
    return centres


def _lift(points: Floats) -> Floats:
    """[dim + 2, points]: each point, 1 and its squared length, so that one product gives distances."""
    columns = np.asarray(points.T, np.float32, order="C")
    return np.vstack([columns, np.ones(len(points), np.float32), np.einsum("dn,dn->n", columns, columns)])


def _nearest(lifted: Floats, centres: Floats) -> tuple[Ints, Floats]:
    labels, distances = np.empty(lifted.shape[1], np.intp), np.empty(lifted.shape[1], np.float32)
    countdown = np.arange(len(centres), 0, -1, dtype=np.min_scalar_type(len(centres)))[:, None]
    for rows, squared in _rough_distances(lifted, centres):
        distances[rows] = squared.min(axis=0)
        with unbuffered():  # this is argmin, which is slow along the first axis
            labels[rows] = len(centres) - ((squared == distances[rows]).view(np.uint8) * countdown).max(
                axis=0
            )
    return labels, np.maximum(distances, LEAST_DISTANCE, out=distances)


def _squared_distances(lifted: Floats, centres: Floats) -> Iterator[tuple[slice, Floats]]:
    """Blocks of [centres, points], kept above zero and so above rounding error."""
    for rows, squared in _rough_distances(lifted, centres):
        yield rows, squared.clip(LEAST_DISTANCE, np.inf, out=squared)


def _rough_distances(lifted: Floats, centres: Floats) -> Iterator[tuple[slice, Floats]]:
    factors = np.ones((len(centres), len(lifted)), np.float32)
    factors[:, :-2], factors[:, -2] = -2 * centres, np.vecdot(centres, centres)
    for rows in blocks(lifted.shape[1], max(BLOCK_DISTANCES // len(centres), 256)):
        yield rows, factors @ lifted[:, rows]
