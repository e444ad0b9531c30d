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
from twosec.io.model_file import load_arrays, save_arrays
from twosec.models.backends.base import find_backend
from twosec.models.background import batches
from twosec.system.conditioning import Sound, condition, cut, degraded
from twosec.system.design import SystemSettings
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


@dataclass(frozen=True, eq=False)
class System:
    settings: SystemSettings
    parts: list[Part]
    calibration: Calibration | None = None
    """With one, scores are natural-log likelihood ratios."""

    @property
    def is_calibrated(self) -> bool:
        return self.calibration is not None

    @property
    def model_size(self) -> int:
        return sum(part.model_size for part in self.parts)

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
        return np.hstack([*map(Part.with_moments, self.parts, map(np.stack, zip(*raw_models, strict=True)))])

    def score_features(self, models: Floats, tests: Sequence[Features]) -> Floats:
        scores = self.part_scores(models, tests)
        if not self.calibration:
            return np.asarray(np.mean(scores, axis=0))
        ratios = self.calibration.apply(*self.evidence(scores, np.array([test.seconds for test in tests])))
        return with_floor(ratios, self.settings.shared.calibration.least_ratio)

    def part_scores(self, models: Floats, tests: Sequence[Features]) -> list[Floats]:
        """Each part's normalised scores [models, tests]."""
        self.check_models(models)
        own_models = np.hsplit(models, np.cumsum([part.model_size for part in self.parts])[:-1])
        own_tests = zip(*(test.by_part for test in tests), strict=True)
        return list(map(Part.score, self.parts, own_models, own_tests))

    def check_models(self, models: Floats) -> None:
        if models.ndim != 2 or models.shape[1] != self.model_size:
            raise UserError("these speaker models were made by another system; enrol the speakers again")

    def evidence(self, part_scores: list[Floats], seconds: Floats) -> tuple[list[Floats], list[Floats]]:
        """The scores and qualities that calibration weighs. Lengths are held within those that it saw."""
        settings = self.settings.shared.calibration
        scores = part_scores if settings.fusion == "fitted" else [np.mean(part_scores, axis=0)]
        lengths = settings.test_seconds
        return scores, [np.log(np.clip(seconds, min(lengths), max(lengths)))] if len(lengths) > 1 else []

    def save(self, path: Path) -> None:
        save_arrays(path, FILE_KIND, FILE_VERSION, self.to_arrays())

    @staticmethod
    def load(path: Path, content: IO[bytes] | None = None) -> "System":
        from twosec.system.experts import Experts  # which builds on this module

        arrays = load_arrays(path, FILE_KIND, FILE_VERSION, content)
        try:
            return (System if "conf" in arrays else Experts).from_arrays(arrays)
        except (KeyError, ValueError, UserError) as error:
            raise UserError(f"{path} is damaged or from another twosec ({error}); train it again") from None

    def to_arrays(self) -> Arrays:
        arrays = flatten(self.calibration, "calibration")
        for number, part in enumerate(self.parts):
            arrays |= flatten(part, f"part{number}")
        arrays = to_int8(arrays) if self.settings.shared.precision == "int8" else arrays
        return {"conf": np.asarray(json.dumps(self.settings.as_text()).encode()), **arrays}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        arrays, parts = from_int8(arrays), []
        settings = SystemSettings.from_text(json.loads(arrays["conf"].item()))
        for number, own in enumerate(settings.parts):
            backend = rebuild(find_backend(own.backend), arrays, f"part{number}.backend", settings=own.model)
            parts.append(rebuild(Part, arrays, f"part{number}", norm=own.norm, backend=backend))
        return cls(settings, parts, rebuild(Calibration | None, arrays, "calibration"))
