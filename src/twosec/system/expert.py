"""An expert: trained parts, with their fusion, score normalisation and calibration. Most systems have one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats, stack_padded
from twosec.errors import UserError
from twosec.evaluation.calibration import Calibration, with_floor
from twosec.evaluation.normalisation import impostor_moments, normalise_scores
from twosec.features.spectral.profile import PROFILE_SIZE
from twosec.models.backends.base import find_backend
from twosec.system.conf import SystemSettings
from twosec.system.extraction import Features, side_of
from twosec.system.part import Part
from twosec.system.ratios import ConditionAware, evidence, fused, rising_only
from twosec.system.storage import Arrays, flatten, from_int8, rebuild, to_int8


@dataclass(frozen=True, eq=False)
class Expert:
    """A speaker model joins the parts' models, then the mean and deviation of each pool's cohort scores.

    A pool is what is normalised as a unit: a part or, with `--norm.joint`, the parts' average. If the
    calibration knows of conditions, the model ends in the enrolment's length and spectral profile.

    That much is `model_size` long. Where a back end's models differ in size, only the size stands there, and
    the model itself follows all the rest. Zeros may pad the end, so that speakers can be stacked.
    """

    settings: SystemSettings
    parts: list[Part]
    cohort_moments: Floats
    """[pools, cohort, 2], which ZT-norm needs."""
    calibration: Calibration | None = None
    """With it, scores are natural-log likelihood ratios."""
    conditions: ConditionAware | None = None

    @property
    def model_size(self) -> int:
        pools = 1 if self.settings.shared.norm.joint else len(self.parts)
        return sum(part.model_size for part in self.parts) + 2 * pools + self._side_size

    @property
    def fixed_size(self) -> bool:
        return all(part.backend.fixed_size for part in self.parts)

    @property
    def _side_size(self) -> int:
        return 1 + PROFILE_SIZE if self.conditions else 0

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        """A speaker's model in each part's back end, then what calibration knows of the enrolment."""
        if not sessions:
            raise UserError("there is no speech to enrol")
        by_part = zip(*(session.by_part for session in sessions), strict=True)
        models = [part.backend.enroll(matrices) for part, matrices in zip(self.parts, by_part, strict=True)]
        return [*models, side_of(sessions)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        """Whole models, a row each. Many speakers meet the cohort faster together than singly."""
        *unpadded, sides = zip(*raw_models, strict=True)
        by_part = [stack_padded(models) for models in unpadded]
        norm = self.settings.shared.norm
        moments = [np.tile([0.0, 1.0], (len(raw_models), 1))] * len(by_part)
        if norm.needs_tests:
            cohort_scores = [
                part.score(models, part.cohort.tests)
                for part, models in zip(self.parts, by_part, strict=True)
            ]
            moments = [impostor_moments(scores, norm.top) for scores in self.pooled(cohort_scores)]
        tails: list[Floats] = [np.empty(0, np.float32)] * len(raw_models)
        for number, (part, models) in enumerate(zip(self.parts, unpadded, strict=True)):
            if not part.backend.fixed_size:
                by_part[number] = np.array([[len(model)] for model in models])
                tails = [*map(np.append, tails, models)]
        columns = [*by_part, *moments, np.stack(sides)[:, : self._side_size], stack_padded(tails)]
        return np.hstack(columns, dtype=np.float32)

    def split(self, models: Floats) -> tuple[list[Floats], Floats, Floats]:
        """Whole models as each part's models, the cohort moments, and what calibration knows of them."""
        ends = np.cumsum([part.model_size for part in self.parts]).tolist()
        *by_part, moments, sides, tail = np.hsplit(
            models, [*ends, self.model_size - self._side_size, self.model_size]
        )
        starts = np.zeros(len(models), int)
        for number, part in enumerate(self.parts):
            if not part.backend.fixed_size:
                stops = starts + by_part[number][:, 0].astype(int)
                by_part[number] = stack_padded([tail[n, starts[n] : stops[n]] for n in range(len(models))])
                starts = stops
        return by_part, moments, sides

    def pooled(self, by_part: list[Floats]) -> list[Floats]:
        return [fused(by_part, self.settings)] if self.settings.shared.norm.joint else by_part

    def score_features(self, models: Floats, tests: Sequence[Features]) -> Floats:
        scores = self.pool_scores(models, tests)
        if not self.calibration:
            return fused(scores, self.settings)
        sides = self.split(models)[2].astype(np.float64), np.stack([side_of([test]) for test in tests])
        settings = self.settings.shared.calibration
        if self.conditions:
            terms = evidence(scores, *sides, self.settings, self.conditions.space)
            llrs = self.conditions.tempered(
                rising_only(self.calibration, *terms), *sides, settings.clean_only
            )
        else:
            llrs = self.calibration.apply(*evidence(scores, *sides, self.settings, None))
        return with_floor(llrs, settings.least_ratio)

    def pool_scores(self, models: Floats, tests: Sequence[Features]) -> list[Floats]:
        """Each pool's normalised scores [models, tests]."""
        by_part, moments, _ = self.split(models)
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

    def to_arrays(self, rounded: bool = True) -> Arrays:
        """Rounded as `--precision` says, or left exact for a later step of training."""
        arrays = flatten(self.calibration, "calibration") | {"cohort_moments": self.cohort_moments}
        arrays |= flatten(self.conditions, "conditions")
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
        conditions = rebuild(ConditionAware | None, arrays, "conditions")
        return cls(settings, parts, arrays["cohort_moments"], calibration, conditions)
