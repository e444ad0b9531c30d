"""A Gaussian mixture with diagonal covariances, and the statistics that EM and adaptation need.

A frame x becomes the row [1, x, x²], so that one float32 matrix product gives the log densities of a
block of frames, and the rows add up to its statistics. Frames are centred on the mixture's mean first:
without that, the squares of values far from zero would swamp float32.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Floats, blocks

# Densities of one block stay in the cache between the two products.
BLOCK_DENSITIES = 2**17
MIN_BLOCK_FRAMES = 256

# Lower densities, relative to the best, add nothing, and would underflow into slow denormal numbers.
LOG_DENSITY_FLOOR = -50.0

# Sums over more frames than this move to float64.
FLOAT32_FRAMES = 4096


class PosteriorBlock(NamedTuple):
    rows: slice
    moments: Floats
    """[frames, 1 + 2 dim]: [1, x, x²] of the centred frames."""
    densities: Floats
    """[components, frames]: divided by `totals`, these are the posteriors."""
    totals: Floats
    log_likelihoods: Floats


@dataclass(frozen=True, eq=False)
class Gmm:
    weights: Floats
    """[components]"""
    means: Floats
    """[components, dim]"""
    variances: Floats
    """[components, dim]"""

    @property
    def size(self) -> int:
        return len(self.weights)

    @property
    def dim(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def centre(self) -> Floats:
        return np.asarray(self.weights @ self.means, dtype=np.float32)

    def coefficients(self, centre: Floats) -> Floats:
        """[components, 1 + 2 dim]: times `moments(frames, centre)`, the weighted log densities."""
        means, precisions = self.means.astype(np.float64) - centre, 1 / self.variances.astype(np.float64)
        normaliser = (means**2 * precisions - np.log(precisions / (2 * np.pi))).sum(axis=1)
        constant = np.log(np.maximum(self.weights, 1e-30)) - 0.5 * normaliser
        return np.column_stack([constant, means * precisions, -0.5 * precisions]).astype(np.float32)

    @cached_property
    def centred_coefficients(self) -> Floats:
        return self.coefficients(self.centre)

    def component_log_likelihoods(self, frames: Floats) -> Floats:
        """[frames, components], weights included. For a block of frames, not a corpus."""
        return moments(frames, self.centre) @ self.centred_coefficients.T

    def posterior_blocks(self, frames: Floats) -> Iterator[PosteriorBlock]:
        for rows in blocks(len(frames), max(BLOCK_DENSITIES // self.size, MIN_BLOCK_FRAMES)):
            block = moments(frames[rows], self.centre)
            densities = self.centred_coefficients @ block.T
            yield PosteriorBlock(rows, block, densities, *exponentiate(densities))

    def posteriors(self, frames: Floats) -> Floats:
        """[frames, components], float32."""
        posteriors = np.empty((len(frames), self.size), np.float32)
        for block in self.posterior_blocks(frames):
            posteriors[block.rows] = (block.densities / block.totals).T
        return posteriors

    def log_likelihoods(self, frames: Floats) -> Floats:
        """[frames]"""
        likelihoods = np.empty(len(frames))
        for block in self.posterior_blocks(frames):
            likelihoods[block.rows] = block.log_likelihoods
        return likelihoods


@dataclass(frozen=True, eq=False)
class GmmStats:
    """Posterior-weighted sums over frames, in float64. Those of separate jobs add up."""

    counts: Floats
    """[components]"""
    sums: Floats
    """[components, dim]"""
    squares: Floats
    """[components, dim]"""
    log_likelihood: float
    """Summed over the frames."""

    @classmethod
    def of_moments(cls, total: Floats, centre: Floats, log_likelihood: float) -> Self:
        """From each component's sum of `moments(frames, centre)`."""
        counts, sums, squares = total[:, :1], total[:, 1 : 1 + len(centre)], total[:, 1 + len(centre) :]
        raw_sums = sums + counts * centre
        return cls(counts[:, 0], raw_sums, squares + (sums + raw_sums) * centre, log_likelihood)

    def __add__(self, other: Self) -> "GmmStats":
        return GmmStats(
            self.counts + other.counts,
            self.sums + other.sums,
            self.squares + other.squares,
            self.log_likelihood + other.log_likelihood,
        )

    @property
    def mean_log_likelihood(self) -> float:
        return self.log_likelihood / float(self.counts.sum())


def accumulate(gmm: Gmm, frames: Floats) -> GmmStats:
    """The E step over [frames, dim], which may be a memory map of any length.

    A frame belongs to a few components only, so just those are exponentiated and summed.
    """
    from twosec.models.gmm.loops import add_likely

    total, log_likelihood = np.zeros((gmm.size, 1 + 2 * gmm.dim)), 0.0
    for run in blocks(len(frames), FLOAT32_FRAMES):
        subtotal = np.zeros(total.shape, np.float32)
        for rows in blocks(run.stop - run.start, max(BLOCK_DENSITIES // gmm.size, MIN_BLOCK_FRAMES)):
            block = moments(frames[run][rows], gmm.centre)
            log_densities = block @ gmm.centred_coefficients.T
            log_likelihood += add_likely(log_densities, log_densities.max(axis=1), block, subtotal)
        total += subtotal
    return GmmStats.of_moments(total, gmm.centre, log_likelihood)


def accumulate_dense(gmm: Gmm, frames: Floats) -> GmmStats:
    """`accumulate` in NumPy alone. It is slower, but spares the half second that loading Numba takes."""
    total, log_likelihood = np.zeros((gmm.size, 1 + 2 * gmm.dim)), 0.0
    for block in gmm.posterior_blocks(frames):
        total += block.densities @ (block.moments / block.totals[:, None])
        log_likelihood += float(block.log_likelihoods.sum(dtype=np.float64))
    return GmmStats.of_moments(total, gmm.centre, log_likelihood)


def moments(frames: Floats, centre: Floats) -> Floats:
    """[frames, dim] to float32 [frames, 1 + 2 dim]: 1, x - centre, and its square."""
    centred = np.asarray(frames - centre, dtype=np.float32)
    return np.concatenate([np.ones((len(frames), 1), np.float32), centred, centred * centred], axis=1)


def exponentiate(log_densities: Floats) -> tuple[Floats, Floats]:
    """Make [components, ...] densities relative to the best, in place. Returns their sum and log-sum-exp."""
    best = log_densities.max(axis=0)
    log_densities -= best
    np.exp(log_densities.clip(LOG_DENSITY_FLOOR, 0, out=log_densities), out=log_densities)
    totals = log_densities.sum(axis=0)
    return totals, best + np.log(totals)
