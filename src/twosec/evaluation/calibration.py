"""Turn one system's scores, or several systems' together, into log-likelihood ratios."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.errors import UserError
from twosec.evaluation.detection import check_trials

# Of the Gaussian prior on a standardised weight. It is wide enough to leave ordinary fits alone,
# and keeps the ratios finite when the training trials are all decided rightly.
_WEIGHT_VARIANCE = 100.0


@dataclass(frozen=True)
class Calibration:
    """llr = [1, scores...] @ weights @ [1, qualities...]

    So weights[0, 0] is the offset and weights[1:, 0] are the systems' scales. A quality, such as
    the log of a test's length, moves the offset by row 0 of its column and the scales by the rest.
    """

    weights: Floats  # [1 + systems, 1 + qualities]

    def apply(self, scores: Sequence[Floats], qualities: Sequence[Floats] = ()) -> Floats:
        """Natural-log likelihood ratios. The arrays, one a system or quality, broadcast together."""
        if self.weights.shape != (1 + len(scores), 1 + len(qualities)):
            systems, measures = np.subtract(self.weights.shape, 1)
            raise UserError(
                f"the calibration was fitted on {systems} systems and {measures} qualities, "
                f"but was given {len(scores)} and {len(qualities)}"
            )
        offset, *scales = (row[0] + _weighted_sum(row[1:], qualities) for row in self.weights)
        return np.asarray(offset + _weighted_sum(scales, scores))


def fit_calibration(
    scores: Sequence[Floats],
    is_target: Bools,
    qualities: Sequence[Floats] = (),
    *,
    p_target: float = 0.5,
    scale_by_quality: bool = False,
    trial_weights: Floats | None = None,
) -> Calibration:
    """Prior-weighted logistic regression: calibration of one system, or fusion of several.

    `scores` has one array a system and `qualities` one a measure; each broadcasts to the shape of
    `is_target`. `p_target` says where on the DET curve the fit matters most, and 0.5 minimises
    Cllr. Qualities shift the ratio, and with `scale_by_quality` also stretch it. `trial_weights` say
    how much each trial counts among those of its class.
    """
    from sklearn.linear_model import LogisticRegression

    fitted = np.ones((1 + len(scores), 1 + len(qualities)), dtype=bool)
    fitted[0, 0] = False
    fitted[1:, 1:] = scale_by_quality
    ones = np.ones(is_target.shape)
    rows, columns = [ones, *scores], [ones, *qualities]
    terms = np.stack([(ones * rows[i] * columns[j]).ravel() for i, j in np.argwhere(fitted)], axis=1)
    labels = is_target.ravel()
    check_trials(terms, labels)

    centre = terms.mean(axis=0)
    spread = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), np.inf)
    share = np.ones(len(labels)) if trial_weights is None else trial_weights.ravel()
    share = share * np.where(labels, p_target / share[labels].sum(), (1 - p_target) / share[~labels].sum())
    evidence = 1 / np.sum(share**2)  # the number of equally weighted trials that these are worth
    regression = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    # Weighing the trials up is the same as widening the prior, whose option scikit-learn is renaming.
    regression.fit((terms - centre) / spread, labels, sample_weight=share * evidence * _WEIGHT_VARIANCE)

    weights = np.zeros(fitted.shape)
    weights[fitted] = regression.coef_[0] / spread
    prior_log_odds = np.log(p_target / (1 - p_target))
    weights[0, 0] = regression.intercept_[0] - weights[fitted] @ centre - prior_log_odds
    return Calibration(weights)


def with_floor(llrs: Floats, least_ratio: float) -> Floats:
    """Log ratios, allowing that this share of same-speaker trials score just as those of strangers do.

    A straight line fitted on few speakers misses such trials, and would be all but certain against them.
    """
    if not least_ratio:
        return llrs
    return np.asarray(np.logaddexp(llrs + np.log1p(-least_ratio), np.log(least_ratio)))


def _weighted_sum(weights: Floats | Sequence[Floats], terms: Sequence[Floats]) -> Floats | int:
    return sum(weight * term for weight, term in zip(weights, terms, strict=True))
