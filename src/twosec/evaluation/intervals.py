"""95 % intervals by resampling speakers, since one speaker's trials succeed and fail together.

A figure's *replicates* are its values under each row of `speaker_weights`, the first being the figure
itself. Two systems' replicates under the same weights subtract into a paired comparison.
"""

from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.seeds import rng_for

RESAMPLES = 1000
MANY = 1_000_000
ROUNDING = 1e-9


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, replicates: Floats, num_speakers: int = MANY) -> "Estimate":
        """Efron's bias-corrected and accelerated interval, widened by Student's t for few speakers.

        With nothing to resample, its ends are NaN.
        """
        from scipy.special import ndtr, stdtrit

        value, resampled = float(replicates[0]), _defined(replicates)
        if len(resampled) == 0 or num_speakers < 2:
            return cls(value, np.nan, np.nan)
        bias, acceleration = _bias_and_acceleration(value, resampled)
        reach = stdtrit(num_speakers - 1, 0.975) * np.sqrt(num_speakers / (num_speakers - 1))
        ends = np.clip([bias - reach, bias + reach], -4, 4)
        low, high = np.quantile(resampled, ndtr(bias + ends / (1 - acceleration * ends)))
        return cls(value, min(float(low), value), max(float(high), value))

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


def p_value(differences: Floats, num_speakers: int = MANY) -> float:
    """From replicates of one system's figure less another's: under 0.05 when their interval excludes 0."""
    from scipy.special import stdtr

    resampled = _defined(differences)
    if len(resampled) == 0 or num_speakers < 2:
        return np.nan
    bias, acceleration = _bias_and_acceleration(differences[0], resampled)
    shift = _normal_score(0.0, resampled) - bias
    if resampled.min() > ROUNDING or resampled.max() < -ROUNDING:  # ranks can't say how far out zero lies
        shift = np.sign(shift) * max(abs(shift), abs(resampled.mean()) / max(resampled.std(), ROUNDING))
    reach = abs(shift / max(1 + acceleration * shift, 0.1) - bias)
    p = 2 * stdtr(num_speakers - 1, -reach * np.sqrt(1 - 1 / num_speakers))
    return float(max(p, 1 / (len(resampled) + 1)))


def ratio(sums: Floats, counts: Floats) -> Floats:
    """NaN in a resample that drew none of the speakers concerned."""
    return sums / np.where(counts > 0, counts, np.nan)


def _bias_and_acceleration(value: float, resampled: Floats) -> tuple[float, float]:
    """The acceleration is a sixth of the replicates' skewness, which spares a jackknife."""
    deviations = resampled - resampled.mean()
    skewness = np.mean(deviations**3) / max(deviations.std(), ROUNDING) ** 3
    return _normal_score(value, resampled), float(np.clip(skewness / 6, -0.2, 0.2))


def _normal_score(value: float, resampled: Floats) -> float:
    """Where `value` stands among the replicates, in standard deviations of a Gaussian. Ties count half."""
    from scipy.special import ndtri

    below = np.count_nonzero(resampled < value - ROUNDING) + np.count_nonzero(resampled <= value + ROUNDING)
    return float(ndtri((below + 1) / (2 * len(resampled) + 2)))


def _defined(replicates: Floats) -> Floats:
    return replicates[1:][~np.isnan(replicates[1:])]
