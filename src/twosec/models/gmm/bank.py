"""Small mixtures, such as one for each speaker: their E step, and many tests scored against many at once."""

from collections.abc import Callable, Sequence

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.models.gmm import BLOCK_DENSITIES, Gmm, GmmStats, moments

BLOCK_FRAMES = 512


def small_e_step(frames: Floats, centre: Floats) -> Callable[[Gmm], GmmStats]:
    """`twosec.models.gmm.accumulate` for many passes over few frames, whose mean is near `centre`."""
    from twosec.models.gmm.loops import exponentiate_small

    columns = np.ascontiguousarray(moments(frames, centre).T)

    def expect(gmm: Gmm) -> GmmStats:
        coefficients = gmm.coefficients(centre)
        total, log_likelihood = np.zeros(coefficients.shape), 0.0
        for rows in blocks(len(frames), BLOCK_DENSITIES // gmm.size):
            densities = coefficients @ columns[:, rows]
            totals, likelihoods = exponentiate_small(densities)
            densities /= totals
            total += densities @ columns[:, rows].T
            log_likelihood += float(likelihoods.sum(dtype=np.float64))
        return GmmStats.of_moments(total, centre, log_likelihood)

    return expect


def score_gmms(gmms: Sequence[Gmm], tests: Sequence[Floats]) -> Floats:
    """[tests, gmms]: each test's mean log-likelihood a frame. A test is [frames, dim], never empty."""
    from twosec.models.gmm.loops import exponentiate_small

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
            _, group_likelihoods = exponentiate_small(
                (coefficients @ block).reshape(-1, len(members) * block.shape[1])
            )
            likelihoods[members] = group_likelihoods.reshape(len(members), -1)
        totals[:, present] += np.add.reduceat(likelihoods, first_rows, 1, np.float64)
    return np.asarray((totals / lengths).T)


def _coefficient_groups(gmms: Sequence[Gmm], centre: Floats) -> list[tuple[Ints, Floats]]:
    """Mixtures of one size share a matrix product, with rows ordered by component and then by mixture."""
    groups: list[tuple[Ints, Floats]] = []
    for size in sorted({gmm.size for gmm in gmms}):
        alike = np.flatnonzero([gmm.size == size for gmm in gmms])
        for part in blocks(len(alike), max(2 * BLOCK_DENSITIES // (BLOCK_FRAMES * size), 1)):
            stacked = np.stack([gmms[index].coefficients(centre) for index in alike[part]], axis=1)
            groups.append((alike[part], stacked.reshape(-1, stacked.shape[2])))
    return groups
