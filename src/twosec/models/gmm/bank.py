"""Small mixtures, such as one for each speaker: their E step, and many tests scored against many at once."""

from collections.abc import Callable, Sequence

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.models.gmm import Gmm, GmmStats

BLOCK_FRAMES = 512
BLOCK_MIXTURES = 128


def small_e_step(frames: Floats, centre: Floats) -> Callable[[Gmm], GmmStats]:
    """`twosec.models.gmm.accumulate` for many passes over few frames, whose mean is near `centre`."""
    from twosec.models.gmm.small_loops import moment_sums, tiled

    tiles = tiled(frames, centre)

    def expect(gmm: Gmm) -> GmmStats:
        total, log_likelihood = moment_sums(tiles, gmm.coefficients(centre))
        return GmmStats.of_moments(total, centre, log_likelihood)

    return expect


def score_gmms(gmms: Sequence[Gmm], tests: Sequence[Floats]) -> Floats:
    """[tests, gmms]: each test's mean log-likelihood a frame. A test is [frames, dim], never empty."""
    from twosec.models.gmm.small_loops import log_likelihoods, tiled

    lengths = np.array([len(test) for test in tests])
    owners = np.repeat(np.arange(len(tests)), lengths)
    frames = np.concatenate(tests)
    centre = np.mean([gmm.centre for gmm in gmms], axis=0)
    groups = _coefficient_groups(gmms, centre)
    totals = np.zeros((len(gmms), len(tests)))
    for rows in blocks(len(frames), BLOCK_FRAMES):
        tiles = tiled(frames[rows], centre)
        present, first_rows = np.unique(owners[rows], return_index=True)
        for members, coefficients in groups:
            likelihoods = log_likelihoods(tiles, coefficients)[:, : rows.stop - rows.start]
            totals[np.ix_(members, present)] += np.add.reduceat(likelihoods, first_rows, 1, np.float64)
    return np.asarray((totals / lengths).T)


def _coefficient_groups(gmms: Sequence[Gmm], centre: Floats) -> list[tuple[Ints, Floats]]:
    """Mixtures of one size are stacked, with their places in `gmms`."""
    groups: list[tuple[Ints, Floats]] = []
    for size in sorted({gmm.size for gmm in gmms}):
        alike = np.flatnonzero([gmm.size == size for gmm in gmms])
        for part in blocks(len(alike), BLOCK_MIXTURES):
            stacked = np.stack([gmms[index].coefficients(centre) for index in alike[part]])
            groups.append((alike[part], stacked))
    return groups
