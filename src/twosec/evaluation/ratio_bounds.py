"""How large a likelihood ratio some validation trials can support.

These are the empirical lower and upper bounds (ELUB) of Vergeer, van Es, de Jongh, Alberink and Stoel. A
ratio stands if someone whose decision turns on a ratio that large would have done better by following the
system than by ignoring it, even had one more trial of each kind been as misleading as can be.
"""

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.evaluation.detection import sorted_classes

STEP = 0.01 * np.log(10)


def supported_bounds(llrs: Floats, is_target: Bools) -> tuple[float, float]:
    """The least and greatest natural-log ratios. Both are 0 for a system that is no help."""
    targets, nontargets = sorted_classes(llrs, is_target)
    return 0.0 - _upper_bound(-nontargets[::-1], -targets[::-1]), _upper_bound(targets, nontargets)


def held_within(llrs: Floats, least: float, greatest: float) -> Floats:
    """Natural-log ratios that approach these bounds smoothly, so that they keep their order."""
    return np.asarray(np.logaddexp(llrs, least) - np.logaddexp(0, llrs - greatest)).clip(least, greatest)


def _upper_bound(targets: Floats, nontargets: Floats) -> float:
    """Of sorted ratios. Ignoring the system costs 1 at these thresholds: it misses every target."""
    thresholds = np.arange(0, np.log(len(nontargets) + 1) + 2 * STEP, STEP)
    p_miss = (np.searchsorted(targets, thresholds, "right") + 1) / (len(targets) + 1)
    p_fa = 1 - np.searchsorted(nontargets, thresholds, "right") / (len(nontargets) + 1)
    first_useless = int(np.argmax(p_miss + np.exp(thresholds) * p_fa > 1))
    return float(thresholds[max(first_useless - 1, 0)])
