#!/usr/bin/env python3
"""How often the 95 % intervals hold the true figure, over simulated evaluations.

Scores are Gaussian with unit variance, half of which is the speakers' own, so the truth has a closed form.
"""

import numpy as np
from scipy.stats import norm

from twosec.evaluation.detection import CostSettings
from twosec.evaluation.intervals import Estimate, speaker_weights
from twosec.evaluation.verification import verification_replicates

COST = CostSettings(p_target=0.05)
SEPARATION, TESTS_EACH, RUNS = 3.0, 10, 300


def true_cost(threshold: float) -> float:
    return float(COST.normalised_cost(norm.cdf(threshold - SEPARATION), norm.sf(threshold)))


def main() -> None:
    log_odds = np.log(COST.prior_odds())
    truth = {
        "eer": norm.cdf(-SEPARATION / 2),
        "min_dcf": true_cost(SEPARATION / 2 - log_odds / SEPARATION),
        "actual_dcf": true_cost(-log_odds),
    }
    rng = np.random.default_rng(0)
    for speakers in (10, 30, 100):
        models, tests = np.indices((speakers, speakers)).repeat(TESTS_EACH, axis=2).reshape(2, -1)
        is_target, weights = models == tests, speaker_weights(speakers)
        covered = dict.fromkeys(truth, 0)
        for _ in range(RUNS):
            as_target, as_model, as_test = rng.normal(size=(3, speakers))
            effects = np.where(is_target, as_target[tests], (as_model[models] + as_test[tests]) / np.sqrt(2))
            scores = SEPARATION * is_target + rng.normal(effects) / np.sqrt(2)
            figures = verification_replicates(scores, is_target, models, tests, weights, COST)
            for metric, value in truth.items():
                _, low, high = Estimate.of(figures[metric], speakers)
                covered[metric] += low <= value <= high
        print(
            f"{speakers} speakers:",
            ", ".join(f"{name} {count / RUNS:.0%}" for name, count in covered.items()),
        )


if __name__ == "__main__":
    main()
