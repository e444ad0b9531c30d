"""Score normalisation: each score is set against those of a cohort of impostors.

Z-norm scores the model against cohort tests, T-norm the test against cohort models, ZT-norm does one
after the other, and S-norm averages the two. With `top`, only the closest impostors count (adaptive S-norm).
"""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.errors import UserError
from twosec.settings import Settings, option

# Only a cohort whose scores are all equal comes near this.
LEAST_DEVIATION = 1e-6


@dataclass(frozen=True)
class NormalisationSettings(Settings):
    kind: str = option("none", "score normalisation", choices=("none", "z", "t", "zt", "s"))
    cohort: int = option(200, "most background speakers in the cohort", minimum=3)
    sessions: int = option(
        0, "in their place, about so many single cuts and copies of their speech; 0 for none", minimum=0
    )
    floor: float = option(
        0.0,
        "with sessions, this percentile of their own moments is the least; 0 for none",
        minimum=0,
        maximum=100,
    )
    top: int = option(0, "use only this many of the highest cohort scores; 0 for all", minimum=0)
    copies: int = option(0, "degraded copies of the cohort's speech to use beside the original", minimum=0)
    joint: bool = option(False, "average a system's parts first, and normalise once; for zt and s")

    def check(self) -> None:
        if self.joint and self.kind not in ("zt", "s"):
            raise UserError(f"--joint=true needs --kind=zt or s, not {self.kind}")
        if self.sessions and not (self.kind == "s" and self.top):
            raise UserError("--sessions needs --kind=s, and a --top of some 5 % of them")

    @property
    def needs_tests(self) -> bool:
        return self.kind in ("z", "zt", "s")

    @property
    def needs_models(self) -> bool:
        return self.kind in ("t", "zt", "s")


def closest_impostors(scores: Floats, top: int) -> Ints:
    """The columns of the highest scores in each row of [n, cohort], in no order. A deviation needs two."""
    first = max(scores.shape[1] - max(top, 2), 0)
    return np.argpartition(scores, first, axis=1)[:, first:]


def impostor_moments(scores: Floats, top: int = 0, same_speaker: Bools | None = None) -> Floats:
    """[n, 2]: the mean and deviation of each row of [n, cohort], without its `same_speaker` entries."""
    scores = np.where(False if same_speaker is None else same_speaker, -np.inf, scores.astype(np.float64))
    if top:
        scores = np.take_along_axis(scores, closest_impostors(scores, top), 1)
    kept = np.isfinite(scores)
    scores = np.where(kept, scores, 0)
    deviations = np.maximum(scores.std(axis=1, where=kept), LEAST_DEVIATION)
    return np.column_stack([scores.mean(axis=1, where=kept), deviations])


def z_norm(scores: Floats, moments: Floats) -> Floats:
    """[models, tests], given the models' `impostor_moments`."""
    return (scores - moments[:, :1]) / moments[:, 1:]


def moments_of_tests(
    cohort_scores: Floats, cohort_moments: Floats, settings: NormalisationSettings
) -> Floats:
    """[tests, 2], from the cohort models' scores [cohort, tests]. What a kind doesn't use may be empty."""
    if not settings.needs_models:
        return np.tile([0.0, 1.0], (cohort_scores.shape[1], 1))
    if settings.kind == "zt":
        cohort_scores = z_norm(cohort_scores, cohort_moments)
    return impostor_moments(cohort_scores.T, settings.top)


def t_norm(scores: Floats, moments: Floats) -> Floats:
    """[models, tests], given the `moments_of_tests`."""
    return z_norm(scores.T, moments).T


def normalise_scores(scores: Floats, model_moments: Floats, test_moments: Floats, kind: str) -> Floats:
    match kind:
        case "z":
            return z_norm(scores, model_moments)
        case "t":
            return t_norm(scores, test_moments)
        case "zt":
            return t_norm(z_norm(scores, model_moments), test_moments)
        case "s":
            return (z_norm(scores, model_moments) + t_norm(scores, test_moments)) / 2
    return scores
