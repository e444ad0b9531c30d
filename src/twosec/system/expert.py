"""An expert: trained parts, with their fusion, score normalisation and calibration. Most systems have one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.evaluation.calibration import Calibration, with_floor
from twosec.evaluation.normalisation import impostor_moments, normalise_scores
from twosec.models.backends.base import find_backend
from twosec.system.conf import SystemSettings
from twosec.system.extraction import Features
from twosec.system.part import Part
from twosec.system.storage import Arrays, flatten, from_int8, rebuild, to_int8


@dataclass(frozen=True, eq=False)
class Expert:
    """A speaker model joins the parts' models, then the mean and deviation of each pool's cohort scores.

    A pool is what is normalised as a unit: a part or, with `--norm.joint`, the parts' average.
    """

    settings: SystemSettings
    parts: list[Part]
    cohort_moments: Floats
    """[pools, cohort, 2], which ZT-norm needs."""
    calibration: Calibration | None = None
    """With it, scores are natural-log likelihood ratios."""

    @property
    def model_size(self) -> int:
        pools = 1 if self.settings.shared.norm.joint else len(self.parts)
        return sum(part.model_size for part in self.parts) + 2 * pools

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        """A speaker's model in each part's back end."""
        if not sessions:
            raise UserError("there is no speech to enrol")
        by_part = zip(*(session.by_part for session in sessions), strict=True)
        return [part.backend.enroll(matrices) for part, matrices in zip(self.parts, by_part, strict=True)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        """Whole models [speakers, model_size]. Many speakers meet the cohort faster together than singly."""
        by_part, norm = [*map(np.stack, zip(*raw_models, strict=True))], self.settings.shared.norm
        moments = [np.tile([0.0, 1.0], (len(raw_models), 1))] * len(by_part)
        if norm.needs_tests:
            cohort_scores = [
                part.score(models, part.cohort.tests)
                for part, models in zip(self.parts, by_part, strict=True)
            ]
            moments = [impostor_moments(scores, norm.top) for scores in self.pooled(cohort_scores)]
        return np.hstack([*by_part, *moments], dtype=np.float32)

    def pooled(self, by_part: list[Floats]) -> list[Floats]:
        return [self._averaged(by_part)] if self.settings.shared.norm.joint else by_part

    def score_features(self, models: Floats, tests: Sequence[Features]) -> Floats:
        scores = self.pool_scores(models, tests)
        if not self.calibration:
            return self._averaged(scores)
        ratios = self.calibration.apply(*self.evidence(scores, np.array([test.seconds for test in tests])))
        return with_floor(ratios, self.settings.shared.calibration.least_ratio)

    def pool_scores(self, models: Floats, tests: Sequence[Features]) -> list[Floats]:
        """Each pool's normalised scores [models, tests]."""
        *by_part, moments = np.hsplit(models, np.cumsum([part.model_size for part in self.parts]))
        raw, of_cohort = [], []
        for number, (part, part_models) in enumerate(zip(self.parts, by_part, strict=True)):
            prepared = list(part.backend.prepare([test.by_part[number] for test in tests]))
            raw.append(part.score(part_models, prepared))
            of_cohort.append(part.score(part.cohort.models, prepared))
        raw, of_cohort, norm = self.pooled(raw), self.pooled(of_cohort), self.settings.shared.norm
        return [
            normalise_scores(raw[pool], model_moments, of_cohort[pool], self.cohort_moments[pool], norm)
            for pool, model_moments in enumerate(np.hsplit(moments, len(raw)))
        ]

    def evidence(self, pool_scores: list[Floats], seconds: Floats) -> tuple[list[Floats], list[Floats]]:
        """The scores and quality measures that calibration weighs. Lengths are held within those it saw."""
        settings = self.settings.shared.calibration
        scores = pool_scores if settings.fusion == "fitted" else [self._averaged(pool_scores)]
        lengths = settings.test_seconds
        return scores, [np.log(np.clip(seconds, min(lengths), max(lengths)))] if len(lengths) > 1 else []

    def _averaged(self, scores: list[Floats]) -> Floats:
        weights = [part.weight for part in self.settings.parts]
        return scores[0] if len(scores) == 1 else np.asarray(np.average(scores, axis=0, weights=weights))

    def to_arrays(self, rounded: bool = True) -> Arrays:
        """Rounded as `--precision` says, or left exact for a later step of training."""
        arrays = flatten(self.calibration, "calibration") | {"cohort_moments": self.cohort_moments}
        for number, part in enumerate(self.parts):
            arrays |= flatten(part, f"part{number}")
        if rounded and (precision := self.settings.shared.precision) != "float32":
            coarse = [name for name in arrays if ".cohort." in name and precision == "compact"]
            arrays = to_int8(arrays, coarse)
        return {"conf": np.asarray(json.dumps(self.settings.as_text()).encode()), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        arrays, parts = from_int8(arrays), []
        settings = SystemSettings.from_text(json.loads(arrays["conf"].item()))
        for number, part in enumerate(settings.parts):
            backend = rebuild(
                find_backend(part.backend), arrays, f"part{number}.backend", settings=part.model
            )
            parts.append(rebuild(Part, arrays, f"part{number}", backend=backend))
        calibration = rebuild(Calibration | None, arrays, "calibration")
        return cls(settings, parts, arrays["cohort_moments"], calibration)
