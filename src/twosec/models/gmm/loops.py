"""What follows a mixture's matrix product, compiled: in NumPy it would take twice as long as the product."""

import numpy as np

from twosec.arrays import Floats
from twosec.compiled import compiled

# Training leaves out posteriors under 6e-6 of a frame's best, which are 94 % of those of 256 Gaussians.
_LOG_POSTERIOR_FLOOR = np.float32(-12)


@compiled(fastmath=True)
def add_likely(log_densities: Floats, best: Floats, moments: Floats, total: Floats) -> float:
    """Add each frame's `moments` to the `total` of its likely components, by posterior.

    `log_densities` are [frames, components], and `best` their maxima. Returns the summed log-likelihood.
    """
    size = log_densities.shape[1]
    likely, densities, log_likelihood = np.empty(size + 1, np.uint32), np.empty(size, np.float32), 0.0
    for frame in range(len(moments)):
        row, values, least = log_densities[frame], moments[frame], best[frame] + _LOG_POSTERIOR_FLOOR
        count, density = np.uint32(0), np.float32(0)
        for component in range(size):  # with no branch, which would be mispredicted
            likely[count] = component
            count += np.uint32(row[component] >= least)
        for place in range(count):
            densities[place] = np.exp(row[likely[place]] - best[frame])
            density += densities[place]
        for place in range(count):
            sums, posterior = total[likely[place]], densities[place] / density
            for column in range(len(values)):
                sums[column] += posterior * values[column]
        log_likelihood += best[frame] + np.log(density)
    return log_likelihood
