"""Scoring many tests against many mixtures at once."""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.models.gmm import BLOCK_DENSITIES, Gmm, exponentiate, moments

BLOCK_FRAMES = 512


def score_gmms(gmms: Sequence[Gmm], tests: Sequence[Floats]) -> Floats:
    """[tests, gmms]: each test's mean log-likelihood a frame. A test is [frames, dim], never empty."""
    lengths = np.array([len(test) for test in tests])
    owners = np.repeat(np.arange(len(tests)), lengths)
    frames = np.concatenate(tests)
    centre = np.mean([gmm.centre for gmm in gmms], axis=0)
    groups = _coefficient_groups(gmms, centre)
    totals = np.zeros((len(gmms), len(tests)))
    for rows in blocks(len(frames), BLOCK_FRAMES):
        block = moments(frames[rows], centre).T
        present, first_rows = np.unique(owners[rows], return_index=True)
        for members, coefficients in groups:
            _, likelihoods = exponentiate((coefficients @ block).reshape(-1, len(members), block.shape[1]))
            totals[np.ix_(members, present)] += np.add.reduceat(likelihoods, first_rows, 1, np.float64)
    return np.asarray((totals / lengths).T)


def _coefficient_groups(gmms: Sequence[Gmm], centre: Floats) -> list[tuple[list[int], Floats]]:
    """Mixtures of one size share a matrix product, with rows ordered by component and then by mixture."""
    groups = []
    for size in sorted({gmm.size for gmm in gmms}):
        alike = [index for index, gmm in enumerate(gmms) if gmm.size == size]
        for part in blocks(len(alike), max(BLOCK_DENSITIES // (BLOCK_FRAMES * size), 1)):
            stacked = np.stack([gmms[index].coefficients(centre) for index in alike[part]], axis=1)
            groups.append((alike[part], stacked.reshape(-1, stacked.shape[2])))
    return groups
