"""How impulsive a signal is: the index alpha of the stable law that fits its samples."""

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio


def estimate_alpha(samples: Floats) -> float:
    """McCulloch's (1986) quantile estimate: 2 is Gaussian, 1 Cauchy, and his tables end near 0.6."""
    from stabpy import stabcull

    lower, upper = np.percentile(samples, [25, 75])
    if lower == upper:
        raise UnusableAudio("half of the samples are equal, so alpha is undefined; cut out the silence")
    return float(stabcull(samples)[0])
