"""95 % intervals by resampling speakers, since one speaker's trials succeed and fail together.

A figure's *replicates* are its values under each row of `speaker_weights`, the first being the figure
itself. Two systems' replicates under the same weights subtract into a paired comparison.
"""

from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Ints, Labels
from twosec.seeds import rng_for

RESAMPLES = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, replicates: Floats) -> "Estimate":
        """The percentile interval. With nothing to resample, its ends are NaN."""
        resampled = _defined(replicates)
        low, high = np.percentile(resampled, [2.5, 97.5]) if len(resampled) else (np.nan, np.nan)
        value = replicates[0]
        return cls(float(value), float(np.minimum(low, value)), float(np.maximum(high, value)))

    def percent(self) -> "Estimate":
        return Estimate(*(100 * figure for figure in self))


def speaker_weights(num_speakers: int, seed: int = 0, resamples: int = RESAMPLES) -> Floats:
    """How often each speaker is drawn, [1 + resamples, speakers], after a first row of ones."""
    chances = np.full(num_speakers, 1 / num_speakers)
    draws = rng_for(seed, "speakers").multinomial(num_speakers, chances, resamples * (num_speakers > 1))
    return np.vstack([np.ones(num_speakers), draws])


def resampled_mean(values: Floats | Bools, speakers: Ints, weights: Floats) -> Floats:
    """Replicates of the mean of `values`, each of which belongs to one of `speakers`."""
    sums, counts = (np.bincount(speakers, terms, weights.shape[1]) for terms in (values, None))
    return ratio(weights @ sums, weights @ counts)


def mean_interval(values: Floats | Bools, speakers: Labels, seed: int = 0) -> Estimate:
    """The mean of `values`, such as which tests were right, or one system's less another's."""
    names, numbers = np.unique(speakers, return_inverse=True)
    return Estimate.of(resampled_mean(values, numbers, speaker_weights(len(names), seed)))


def p_value(differences: Floats) -> float:
    """The two-sided p-value of "no difference", from replicates of one system's figure less another's."""
    resampled = _defined(differences)
    other_side = min(np.count_nonzero(resampled <= 0), np.count_nonzero(resampled >= 0))
    return float(min(2 * (other_side + 1) / (len(resampled) + 1), 1))


def ratio(sums: Floats, counts: Floats) -> Floats:
    """NaN in a resample that drew none of the speakers concerned."""
    return sums / np.where(counts > 0, counts, np.nan)


def _defined(replicates: Floats) -> Floats:
    return replicates[1:][~np.isnan(replicates[1:])]
