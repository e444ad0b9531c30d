"""A trained system: audio in, speaker models and scores out.

system = System.load(Path("exp/best/system.npz"))
models = np.stack([system.enroll([read_audio(path) for path in paths]) for paths in speakers])
scores = system.score(models, [read_audio(test)])
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.evaluation.calibration import Calibration, with_floor
from twosec.evaluation.normalisation import impostor_moments, normalise_scores
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.models.backends.base import find_backend
from twosec.models.background import batches
from twosec.system.conditioning import Sound, condition, cut, degraded
from twosec.system.conf import SystemSettings
from twosec.system.front_ends.base import Speech
from twosec.system.part import TESTS_PER_BLOCK, Part
from twosec.system.storage import Arrays, flatten, from_int8, rebuild, to_int8

FILE_KIND, FILE_VERSION = "system", 1


@dataclass(frozen=True, eq=False)
class Features:
    """Some speech, as each part of a system sees it."""

    by_part: list[Floats]
    seconds: float
    expert: int = 0
    """Whose parts these are, where a system has experts."""
    speech: Speech | None = None
    """Kept there, in case another expert must hear it too."""


@dataclass(frozen=True, eq=False)
class System:
    """A speaker's model is each part's, then the mean and deviation of each pool's scores against the cohort.

    A pool is what is normalised as one: a part or, with `--norm.joint`, the parts' average.
    """

    settings: SystemSettings
    parts: list[Part]
    cohort_moments: Floats
    """[pools, cohort, 2], which ZT-norm needs."""
    calibration: Calibration | None = None
    """With one, scores are natural-log likelihood ratios."""

    @property
    def is_calibrated(self) -> bool:
        return self.calibration is not None

    @property
    def model_size(self) -> int:
        pools = 1 if self.settings.shared.norm.joint else len(self.parts)
        return sum(part.model_size for part in self.parts) + 2 * pools

    def enroll(self, recordings: Iterable[Sound]) -> Floats:
        """One speaker's model, float32 [model_size]. Raises UnusableAudio."""
        speech = (condition(sound, self.settings.shared) for sound in recordings)
        model = self.raw_model([features for one in speech for features in self.enrolment_features(one)])
        return np.asarray(self.with_moments([model])[0])

    def score(self, models: Floats, tests: Iterable[Sound]) -> Floats:
        """[models, model_size] against each test: [models, tests]. Raises UnusableAudio."""
        features = (self.features(condition(sound, self.settings.shared)) for sound in tests)
        columns = [self.score_features(models, block) for block in batches(features, TESTS_PER_BLOCK)]
        return np.hstack([np.empty((len(models), 0)), *columns])

    def features(self, speech: Speech) -> Features:
        """Of speech that is already conditioned."""
        frames = {front_end: front_end.compute(speech) for front_end in self.settings.front_ends}
        return Features([frames[part.features] for part in self.settings.parts], speech.seconds)

    def enrolment_features(self, speech: Speech) -> list[Features]:
        """The recording itself, and its degraded cuts. The draws depend on nothing but the recording."""
        shared = self.settings.shared
        pieces = cut(speech, shared.augment.cut_seconds) if shared.augment.enroll_copies else []
        copies = (
            degraded(piece, shared, "enroll", len(speech.samples), place, copy)
            for place, piece in enumerate(pieces)
            for copy in range(shared.augment.enroll_copies)
        )
        return [self.features(speech), *map(self.features, copies)]

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        """One speaker's model in each part's back end."""
        if not sessions:
            raise UserError("there is no speech to enrol")
        by_part = zip(*(session.by_part for session in sessions), strict=True)
        return [part.backend.enroll(own) for part, own in zip(self.parts, by_part, strict=True)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        """Whole models [speakers, model_size]. Many speakers meet the cohort faster together than singly."""
        by_part, norm = [*map(np.stack, zip(*raw_models, strict=True))], self.settings.shared.norm
        moments = [np.tile([0.0, 1.0], (len(raw_models), 1))] * len(by_part)
        if norm.needs_tests:
            against = [
                part.score(own, part.cohort.tests) for part, own in zip(self.parts, by_part, strict=True)
            ]
            moments = [impostor_moments(scores, norm.top) for scores in self.pooled(against)]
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
        self.check_models(models)
        *by_part, moments = np.hsplit(models, np.cumsum([part.model_size for part in self.parts]))
        raw, of_cohort = [], []
        for number, (part, own) in enumerate(zip(self.parts, by_part, strict=True)):
            prepared = list(part.backend.prepare([test.by_part[number] for test in tests]))
            raw.append(part.score(own, prepared))
            of_cohort.append(part.score(part.cohort.models, prepared))
        raw, of_cohort, norm = self.pooled(raw), self.pooled(of_cohort), self.settings.shared.norm
        return [
            normalise_scores(raw[pool], own, of_cohort[pool], self.cohort_moments[pool], norm)
            for pool, own in enumerate(np.hsplit(moments, len(raw)))
        ]

    def check_models(self, models: Floats) -> None:
        if models.ndim != 2 or models.shape[1] != self.model_size:
            raise UserError("these speaker models were made by another system; enrol the speakers again")

    def evidence(self, pool_scores: list[Floats], seconds: Floats) -> tuple[list[Floats], list[Floats]]:
        """The scores and qualities that calibration weighs. Lengths are held within those that it saw."""
        settings = self.settings.shared.calibration
        scores = pool_scores if settings.fusion == "fitted" else [self._averaged(pool_scores)]
        lengths = settings.test_seconds
        return scores, [np.log(np.clip(seconds, min(lengths), max(lengths)))] if len(lengths) > 1 else []

    def _averaged(self, scores: list[Floats]) -> Floats:
        weights = [part.weight for part in self.settings.parts]
        return scores[0] if len(scores) == 1 else np.asarray(np.average(scores, axis=0, weights=weights))

    def save(self, path: Path) -> None:
        deflated = self.settings.shared.precision == "compact"
        save_arrays(path, FILE_KIND, FILE_VERSION, self.to_arrays(), deflated)

    @staticmethod
    def load(path: Path, content: IO[bytes] | None = None) -> "System":
        from twosec.system.experts import Experts  # which builds on this module

        arrays = load_arrays(path, FILE_KIND, FILE_VERSION, content)
        try:
            return (System if "conf" in arrays else Experts).from_arrays(arrays)
        except (KeyError, ValueError, UserError) as error:
            raise UserError(f"{path} is damaged or from another twosec ({error}); train it again") from None

    def to_arrays(self) -> Arrays:
        arrays = flatten(self.calibration, "calibration") | {"cohort_moments": self.cohort_moments}
        for number, part in enumerate(self.parts):
            arrays |= flatten(part, f"part{number}")
        if (precision := self.settings.shared.precision) != "float32":
            arrays = to_int8(
                arrays, [name for name in arrays if ".cohort." in name and precision == "compact"]
            )
        return {"conf": np.asarray(json.dumps(self.settings.as_text()).encode()), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        arrays, parts = from_int8(arrays), []
        settings = SystemSettings.from_text(json.loads(arrays["conf"].item()))
        for number, own in enumerate(settings.parts):
            backend = rebuild(find_backend(own.backend), arrays, f"part{number}.backend", settings=own.model)
            parts.append(rebuild(Part, arrays, f"part{number}", backend=backend))
        return cls(
            settings, parts, arrays["cohort_moments"], rebuild(Calibration | None, arrays, "calibration")
        )
