"""Small mixtures, such as one for each speaker: their E step, and many tests scored against many at once.

With few dimensions, NumPy's exp would take twice as long as the matrix product before it. So here
exp(x) = exp(x / 256) ** 256, by a parabola and eight squarings, which keeps log-likelihoods within 1e-4.
"""

from collections.abc import Callable, Sequence

import numpy as np

from twosec.arrays import Floats, Ints, blocks, unbuffered
from twosec.models.gmm import BLOCK_DENSITIES, LOG_DENSITY_FLOOR, Gmm, GmmStats, moments

BLOCK_FRAMES = 512

SQUARINGS = 8
# With y = ROOT_HALF + SCALE * x, the parabola y² + 1/2 is Taylor's for exp(x / 256).
ROOT_HALF = 0.5**0.5
SCALE = ROOT_HALF / 2**SQUARINGS


def small_e_step(frames: Floats, centre: Floats) -> Callable[[Gmm], GmmStats]:
    """`twosec.models.gmm.accumulate` for many passes over few frames, whose mean is near `centre`."""
    columns = np.ascontiguousarray(moments(frames, centre).T)

    def expect(gmm: Gmm) -> GmmStats:
        coefficients = SCALE * gmm.coefficients(centre)
        total, log_likelihood = np.zeros(coefficients.shape), 0.0
        for rows in blocks(len(frames), BLOCK_DENSITIES // gmm.size):
            densities = coefficients @ columns[:, rows]
            totals, likelihoods = _exponentiate_scaled(densities)
            densities /= totals
            total += densities @ columns[:, rows].T
            log_likelihood += float(likelihoods.sum(dtype=np.float64))
        return GmmStats.of_moments(total, centre, log_likelihood)

    return expect


def score_gmms(gmms: Sequence[Gmm], tests: Sequence[Floats]) -> Floats:
    """[tests, gmms]: each test's mean log-likelihood a frame. A test is [frames, dim], never empty."""
    lengths = np.array([len(test) for test in tests])
    owners = np.repeat(np.arange(len(tests)), lengths)
    frames = np.concatenate(tests)
    centre = np.mean([gmm.centre for gmm in gmms], axis=0)
    groups = _coefficient_groups(gmms, centre)
    totals = np.zeros((len(gmms), len(tests)))
    for rows in blocks(len(frames), BLOCK_FRAMES):
        block = np.ascontiguousarray(moments(frames[rows], centre).T)
        present, first_rows = np.unique(owners[rows], return_index=True)
        likelihoods = np.empty((len(gmms), block.shape[1]), np.float32)
        for members, coefficients in groups:
            _, own = _exponentiate_scaled((coefficients @ block).reshape(-1, len(members) * block.shape[1]))
            likelihoods[members] = own.reshape(len(members), -1)
        totals[:, present] += np.add.reduceat(likelihoods, first_rows, 1, np.float64)
    return np.asarray((totals / lengths).T)


def _exponentiate_scaled(scaled: Floats) -> tuple[Floats, Floats]:
    """`twosec.models.gmm.exponentiate` for log densities that have been multiplied by SCALE."""
    best = scaled.max(axis=0)
    with unbuffered():
        scaled -= best - ROOT_HALF
    np.square(scaled.clip(ROOT_HALF + SCALE * LOG_DENSITY_FLOOR, 1, out=scaled), out=scaled)
    scaled += 0.5
    for _ in range(SQUARINGS):
        np.square(scaled, out=scaled)
    totals = scaled.sum(axis=0)
    return totals, best / SCALE + np.log(totals)


def _coefficient_groups(gmms: Sequence[Gmm], centre: Floats) -> list[tuple[Ints, Floats]]:
    """Mixtures of one size share a matrix product, with rows ordered by component and then by mixture."""
    groups: list[tuple[Ints, Floats]] = []
    for size in sorted({gmm.size for gmm in gmms}):
        alike = np.flatnonzero([gmm.size == size for gmm in gmms])
        for part in blocks(len(alike), max(2 * BLOCK_DENSITIES // (BLOCK_FRAMES * size), 1)):
            stacked = np.stack([gmms[index].coefficients(centre) for index in alike[part]], axis=1)
            groups.append((alike[part], SCALE * stacked.reshape(-1, stacked.shape[2])))
    return groups
