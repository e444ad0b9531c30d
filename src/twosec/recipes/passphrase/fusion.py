"""Fusion against several kinds of non-target.

No one weighted sum can reject them all: a system that knows voices well gives its highest scores to the
right speaker saying the wrong words. So each kind gets its own weights, and the least ratio decides.
"""

from collections.abc import Sequence

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.evaluation.calibration import Calibration

# A few speakers tell little of how systems' errors go together, so correlations are shrunk by this share.
SHRINKAGE = 0.3
LEAST_VARIANCE = 1e-12


def fit_gaussian_fusion(scores: Floats, is_target: Bools) -> Calibration:
    """The log ratio of two Gaussians with one covariance, from scores [systems, trials].

    Logistic regression learns from the few trials near the boundary, of which there may be none.
    """
    classes = scores[:, is_target], scores[:, ~is_target]
    target_mean, other_mean = (trials.mean(axis=1) for trials in classes)
    covariance = np.mean([np.atleast_2d(np.cov(trials, bias=True)) for trials in classes], axis=0)
    shrunk = (1 - SHRINKAGE) * covariance + np.diag(SHRINKAGE * covariance.diagonal() + LEAST_VARIANCE)
    direction = np.linalg.solve(shrunk, target_mean - other_mean)
    variance = max(direction @ covariance @ direction, LEAST_VARIANCE)
    weights = direction * (direction @ (target_mean - other_mean)) / variance
    return Calibration(np.append(-weights @ (target_mean + other_mean) / 2, weights)[:, None])


def against_all(fusions: Sequence[Calibration], scores: Floats) -> Floats:
    """[trials]: the log ratio of the target to an even mixture of the kinds of non-target."""
    llrs = np.array([fusion.apply(list(scores)) for fusion in fusions])
    return np.asarray(np.log(len(fusions)) - np.logaddexp.reduce(-llrs, axis=0))
