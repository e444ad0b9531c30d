"""Rows that hold no measurement, and joining features without them."""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.errors import UnusableAudio, UserError

# Stands for "no measurement" where zero is a possible value, as in a delay in cycles.
MISSING = -1.0


def is_measured(features: Floats) -> Bools:
    """[frames]: false for an unvoiced frame of pitch, NRD and the like, which is all 0 or all MISSING."""
    return np.asarray(features.any(axis=1) & (features != MISSING).any(axis=1))


def join_features(parts: Sequence[Floats], measured_only: bool = True) -> Floats:
    """The parts side by side, in the frames where each of them has a measurement."""
    if len({len(part) for part in parts}) > 1:
        counts = " and ".join(str(len(part)) for part in parts)
        raise UserError(f"features of {counts} frames don't line up; give them the same framing and spans")
    joined = np.hstack(parts)
    if not measured_only:
        return joined
    measured = np.logical_and.reduce([is_measured(part) for part in parts])
    if not measured.any():
        raise UnusableAudio("it has no voiced frame")
    return np.asarray(joined[measured])
