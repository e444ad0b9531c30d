"""The one loop of small mixtures that NumPy can't make quick.

With few dimensions, its exp and the passes around it take four times as long as the matrix product before.
"""

import numpy as np
from numba import njit

from twosec.arrays import Floats

# exp(x) is exp(x / 32) ** 32: Taylor's cubic and five squarings, which keep log-likelihoods within 1e-4.
_SQUARINGS = 5
_C0, _C1, _C2, _C3 = np.array([1, 1 / 32, 1 / 32**2 / 2, 1 / 32**3 / 6], np.float32)
_FLOOR = np.float32(-32)  # the cubic holds no further, and such densities add nothing


def exponentiate_small(log_densities: Floats) -> tuple[Floats, Floats]:
    """As `twosec.models.gmm.exponentiate`, for float32 [components, n]."""
    best = log_densities.max(axis=0)
    totals = _exponentiate(log_densities, best)
    return totals, best + np.log(totals)


@njit(cache=True, fastmath=True)
def _exponentiate(densities: Floats, best: Floats) -> Floats:
    totals = np.zeros(len(best), np.float32)
    for component in range(len(densities)):
        row = densities[component]
        for n in range(len(best)):
            x = max(row[n] - best[n], _FLOOR)
            density = _C0 + x * (_C1 + x * (_C2 + x * _C3))
            for _ in range(_SQUARINGS):
                density *= density
            row[n] = density
            totals[n] += density
    return totals
