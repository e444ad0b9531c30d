"""A low-rank space of Gaussian mean offsets: total variability, eigenvoices or eigenchannels.

An utterance's offsets are `loadings @ factors`, with standard normal factors. The three spaces differ only in
the statistics that they are trained on; see `twosec.models.gmm.ubm` for their form.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from typing import Self

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.models.background import Background, Session, batches, by_speaker
from twosec.models.gmm.ubm import discounted, map_offsets, remove_offsets, split
from twosec.seeds import rng_for

View = Callable[[Iterable[Session]], Iterator[Floats]]
"""Which statistics a space is trained on, given those of the sessions."""

UTTERANCES_PER_BLOCK = 128
COMPONENTS_PER_BLOCK = 32

# Little enough to leave a speaker's own mean almost as measured, and enough to tame an unseen Gaussian.
LIGHT_RELEVANCE = 2.0

POWER_PASSES = 2
SPARE_DIRECTIONS = 10


def each_session(sessions: Iterable[Session]) -> Iterator[Floats]:
    """For total variability."""
    return (stats for _, stats in sessions)


def each_speaker(sessions: Iterable[Session]) -> Iterator[Floats]:
    """For eigenvoices."""
    return (reduce(np.add, each_session(speaker_sessions)) for _, speaker_sessions in by_speaker(sessions))


def within_speakers(sessions: Iterable[Session]) -> Iterator[Floats]:
    """For eigenchannels: each session about its speaker's own mean."""
    for _, speaker_sessions in by_speaker(sessions):
        if len(stats := [*each_session(speaker_sessions)]) > 1:
            speaker_offsets = map_offsets(reduce(np.add, stats), LIGHT_RELEVANCE)
            yield from (remove_offsets(session, speaker_offsets) for session in stats)


@dataclass(frozen=True, eq=False)
class Subspace:
    loadings: Floats
    """[components, dim, rank], float32. Rank 0 is a space that explains nothing."""

    @property
    def rank(self) -> int:
        return int(self.loadings.shape[2])

    @cached_property
    def basis(self) -> Floats:
        """[components * dim, rank]"""
        size, dim, rank = self.loadings.shape
        return self.loadings.reshape(size * dim, rank)

    @cached_property
    def _grams(self) -> Floats:
        parts = (self.loadings[rows] for rows in blocks(len(self.loadings), COMPONENTS_PER_BLOCK))
        return np.vstack([pack(part.mT @ part) for part in parts])

    def posterior(self, stats: Floats) -> tuple[Floats, Floats]:
        """The factors' precisions [n, rank, rank], and those times their means [n, rank, 1]."""
        counts, sums = split(stats)
        precisions = unpack(counts[..., 0] @ self._grams, self.rank)
        precisions += np.eye(self.rank, dtype=np.float32)
        return precisions, (sums.reshape(len(stats), -1) @ self.basis)[..., None]

    def factors(self, stats: Floats) -> Floats:
        """[n, components, 1 + dim] to the posterior means [n, rank]."""
        return np.linalg.solve(*self.posterior(stats))[..., 0]

    def offsets(self, factors: Floats) -> Floats:
        """[n, rank] to [n, components, dim]."""
        return (factors @ self.basis.T).reshape(len(factors), *self.loadings.shape[:2])

    def removed_from(self, stats: Floats, relevance: float) -> Floats:
        """Each utterance's statistics without its part in this space, allowing for a MAP-adapted speaker."""
        return remove_offsets(stats, self.offsets(self.factors(discounted(stats, relevance))))


@dataclass(frozen=True, eq=False)
class SubspaceStats:
    """The E step's sums. Those of separate jobs add up."""

    weighted_squares: Floats
    """[components + 1, packed rank²]: the factors' second moments, by each count and then unweighted."""
    products: Floats
    """[components * dim, rank]: sums of frames times factors."""
    count: int
    log_likelihood: float
    """Above that of no offsets at all."""

    def __add__(self, other: Self) -> "SubspaceStats":
        return SubspaceStats(
            self.weighted_squares + other.weighted_squares,
            self.products + other.products,
            self.count + other.count,
            self.log_likelihood + other.log_likelihood,
        )


def train_subspace(stats: Background, weights: Floats, view: View, rank: int, passes: int) -> Subspace:
    """Principal components of the utterances' offsets, then `passes` of EM. `weights` are the UBM's.

    With fewer utterances than `rank`, the spare loadings are zero.
    """
    subspace = principal_subspace(stats, weights, view, rank)
    for _ in range(passes if subspace.loadings.any() else 0):
        subspace = maximise_subspace(stats.total(accumulate_subspace, subspace=subspace, view=view), subspace)
    return subspace


def principal_subspace(stats: Background, weights: Floats, view: View, rank: int) -> Subspace:
    """By power iteration, so that a pass holds one block. Offsets count by the root of their weight."""
    size, dim = len(weights), stats.columns - 1
    loadings = np.zeros((size * dim, rank), np.float32)
    scales = np.sqrt(np.maximum(weights, 1e-8), dtype=np.float32)[:, None]
    directions: Floats = rng_for(stats.seed, "subspace").standard_normal(
        (size * dim, rank + SPARE_DIRECTIONS), np.float32
    )
    for _ in range(POWER_PASSES if rank else 0):
        directions = directions @ _inverse_root(directions.T @ directions)
        summed = stats.total(_multiply_by_scatter, directions=directions, scales=scales, view=view)
        product = summed.values / max(summed.count, 1)
        # Nyström: the covariance is close to `root @ root.T`.
        directions = root = product @ _inverse_root(directions.T @ product)
        leading = np.linalg.eigh(root.T @ root).eigenvectors[:, ::-1][:, :rank]
        loadings[:, : leading.shape[1]] = root @ leading
    return Subspace(loadings.reshape(size, dim, rank) / scales[..., None])


def accumulate_subspace(sessions: Iterable[Session], subspace: Subspace, view: View) -> SubspaceStats:
    size, _, rank = subspace.loadings.shape
    squares, products = np.zeros((size + 1, rank * (rank + 1) // 2)), np.zeros(subspace.basis.shape)
    count, log_likelihood = 0, 0.0
    for stats in map(np.stack, batches(view(sessions), UTTERANCES_PER_BLOCK)):
        counts, sums = split(stats)
        precisions, linear_terms = subspace.posterior(stats)
        covariances, log_determinant = _invert(precisions)
        means = covariances @ linear_terms
        covariances += means * means.mT
        squares += np.insert(counts[..., 0], size, 1, axis=1).T @ pack(covariances)
        products += sums.reshape(len(stats), -1).T @ means[..., 0]
        count += len(stats)
        log_likelihood += 0.5 * (float(np.sum(means * linear_terms, dtype=np.float64)) - log_determinant)
    return SubspaceStats(squares, products, count, log_likelihood)


def maximise_subspace(stats: SubspaceStats, subspace: Subspace) -> Subspace:
    """The M step, then the minimum-divergence step, which keeps the factors' covariance the identity."""
    old, rank = subspace.loadings, subspace.rank
    factor_root = np.linalg.cholesky(unpack(stats.weighted_squares[-1:], rank)[0] / stats.count)
    # A trace of the old loadings keeps them where a Gaussian saw no frames.
    ridge, loadings = 1e-6, np.empty(old.shape, np.float32)
    for rows in blocks(len(old), COMPONENTS_PER_BLOCK):
        squares = unpack(stats.weighted_squares[rows], rank) + ridge * np.eye(rank)
        products = stats.products.reshape(old.shape)[rows] + ridge * old[rows]
        loadings[rows] = np.linalg.solve(squares, products.mT).mT @ factor_root
    return Subspace(loadings)


def pack(matrices: Floats) -> Floats:
    """The upper triangles of symmetric [n, rank, rank], which halves the products that they enter."""
    rank = matrices.shape[-1]
    return matrices.reshape(len(matrices), rank * rank).take(_triangle(rank)[0], axis=1)


def unpack(packed: Floats, rank: int) -> Floats:
    return packed.take(_triangle(rank)[1], axis=1)


@cache
def _triangle(rank: int) -> tuple[Ints, Ints]:
    """Where each packed entry lies in the flattened matrix, and where each of [rank, rank] is packed."""
    rows, columns = np.triu_indices(rank)
    places = np.empty((rank, rank), np.intp)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return rows * rank + columns, places


def _invert(matrices: Floats) -> tuple[Floats, float]:
    """The inverses of positive definite [n, rank, rank], and the sum of their log determinants.

    By halves, so that nearly all the work is float32 matrix products: LAPACK is slow on small matrices.
    """
    half = matrices.shape[-1] // 2
    if half < 8:
        return np.linalg.inv(matrices), float(np.linalg.slogdet(matrices).logabsdet.sum(dtype=np.float64))
    corner = matrices[:, :half, half:]
    first, first_determinant = _invert(matrices[:, :half, :half])
    gain = first @ corner
    last, last_determinant = _invert(matrices[:, half:, half:] - corner.mT @ gain)
    cross = -gain @ last
    return np.block(
        [[first - cross @ gain.mT, cross], [cross.mT, last]]
    ), first_determinant + last_determinant


def _inverse_root(matrix: Floats) -> Floats:
    """[n, k] that whitens a positive semidefinite [n, n], less the directions that are rounding error."""
    values, vectors = np.linalg.eigh(matrix.astype(np.float64))
    kept = values > 1e-6 * values.max(initial=0)
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]), np.float32)


@dataclass(frozen=True, eq=False)
class _Sum:
    values: Floats
    count: int

    def __add__(self, other: Self) -> "_Sum":
        return _Sum(self.values + other.values, self.count + other.count)


def _multiply_by_scatter(sessions: Iterable[Session], directions: Floats, scales: Floats, view: View) -> _Sum:
    product, count = np.zeros_like(directions), 0
    for stats in map(np.stack, batches(view(sessions), UTTERANCES_PER_BLOCK)):
        vectors = (map_offsets(stats, LIGHT_RELEVANCE) * scales).reshape(len(stats), -1)
        product += vectors.T @ (vectors @ directions)
        count += len(stats)
    return _Sum(product, count)
