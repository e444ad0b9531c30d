"""An expert: trained parts, with their fusion, score normalisation and calibration. Most systems have one."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Bools, Floats, stack_padded
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.calibration import Calibration, with_floor
from twosec.evaluation.normalisation import impostor_moments, moments_of_tests, normalise_scores
from twosec.evaluation.session_cohort import SessionCohort
from twosec.models.backends.base import find_backend
from twosec.system.conf import SystemSettings
from twosec.system.extraction import IS_COPY, Features, side_of
from twosec.system.part import Part, PreparedTests
from twosec.system.ratios import SIDE_SIZE, ConditionAware, Sides, fused, length_quality, weighed_scores
from twosec.system.reverse_mode import enrolment_as_tests, pack_tests, unpack_tests
from twosec.system.storage import Arrays, flatten, from_int8, rebuild, to_int8

# A model's size is stored beside it as a float32, which counts exactly up to here.
LARGEST_MODEL = 2**24


class ModelPieces(NamedTuple):
    """Some speakers' whole models, taken apart."""

    by_part: list[Floats]
    moments: Floats
    sides: Floats
    """What calibration knows of each enrolment."""
    as_tests: list[Floats]
    """For reverse mode, each enrolment as packed tests."""


class PoolScores(NamedTuple):
    scores: list[Floats]
    """Each [models, tests], normalised."""
    model_shares: Floats
    test_shares: Floats
    """Of each one's closest impostors, those that are harsh."""


@dataclass(frozen=True, eq=False)
class Expert:
    """A speaker model joins the parts' models, then the mean and deviation of each pool's cohort scores.

    A pool is what is normalised as a unit: a part or, with `--norm.joint`, the parts' average. A cohort of
    sessions adds its harsh share to those moments. If the calibration knows of conditions, the model ends in
    the enrolment's length, profile and text signature.

    That much is `model_size` long. Where a back end's models differ in size, only the size stands there, and
    the model itself follows all the rest. Last, for reverse mode, comes the enrolment speech as tests. Zeros
    may pad the end, so that speakers can be stacked.
    """

    settings: SystemSettings
    parts: list[Part]
    cohort_moments: Floats
    """[pools, cohort, 2], which ZT-norm needs."""
    calibration: Calibration | None = None
    """With it, scores are natural-log likelihood ratios."""
    conditions: ConditionAware | None = None
    sessions: SessionCohort | None = None

    @property
    def model_size(self) -> int:
        pools = 1 if self.settings.shared.norm.joint else len(self.parts)
        return sum(part.model_size for part in self.parts) + 2 * pools + bool(self.sessions) + self._side_size

    @property
    def fixed_size(self) -> bool:
        return self.settings.shared.mode == "forward" and all(part.backend.fixed_size for part in self.parts)

    @property
    def _side_size(self) -> int:
        return SIDE_SIZE if self.conditions else 0

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        """A speaker's model in each part's back end, what reverse mode needs, and what calibration does."""
        if not sessions:
            raise UserError("there is no speech to enrol")
        as_tests: Floats = np.empty(0, np.float32)
        if self.settings.shared.mode != "forward":
            # A model that grows with its speech follows the words, so recordings can't be joined for it.
            joined = all(part.backend.fixed_size for part in self.parts)
            as_tests = pack_tests(self._prepare(enrolment_as_tests(sessions, joined)))
        models = self._enroll(sessions)
        if not self.fixed_size and max(map(len, models)) > LARGEST_MODEL:
            raise UnusableAudio(f"its model would pass {LARGEST_MODEL} numbers; enrol less speech")
        return [*models, as_tests, side_of(sessions)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        """Whole models, a row each. Many speakers meet the cohort faster together than singly."""
        *unpadded, as_tests, sides = zip(*raw_models, strict=True)
        by_part = [stack_padded(models) for models in unpadded]
        moments, varying = self._model_moments(by_part), []
        for number, (part, models) in enumerate(zip(self.parts, unpadded, strict=True)):
            if not part.backend.fixed_size:
                by_part[number] = np.array([[len(model)] for model in models])
                varying.append(models)
        tails = [*map(np.concatenate, zip(*varying, as_tests, strict=True))]
        columns = [*by_part, moments, np.stack(sides)[:, : self._side_size], stack_padded(tails)]
        return np.hstack(columns, dtype=np.float32)

    def split(self, models: Floats) -> ModelPieces:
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
        as_tests = [row[start:] for row, start in zip(tail, starts, strict=True)] if tail.size else []
        return ModelPieces(by_part, moments, sides, as_tests)

    @property
    def parts_holding_tests(self) -> list[int]:
        """The numbers of the parts whose model of one recording also gives it as a prepared test."""
        if self.settings.shared.augment.enroll_copies:
            return []
        return [number for number, part in enumerate(self.parts) if part.backend.models_hold_tests]

    def with_prepared(self, test: Features, model: Floats) -> Features:
        """A test, with the vectors that a model of the same recording alone already holds."""
        by_part = self.split(model[None]).by_part
        prepared = {n: self.parts[n].backend.as_test(by_part[n][0]) for n in self.parts_holding_tests}
        return replace(test, prepared=prepared)

    def pooled(self, by_part: list[Floats]) -> list[Floats]:
        return [fused(by_part, self.settings)] if self.settings.shared.norm.joint else by_part

    def score_features(
        self, models: Floats, tests: Sequence[Features], wanted: Bools | None = None
    ) -> Floats:
        scores, model_shares, test_shares = self.pool_scores(models, tests, wanted)
        if not self.calibration:
            return fused(scores, self.settings)
        settings, scores = self.settings.shared.calibration, weighed_scores(scores, self.settings)
        test_sides = Sides.of([side_of([test]) for test in tests], test_shares)
        if self.conditions:
            sides = Sides.of(self.split(models).sides, model_shares), test_sides
            llrs = self.conditions.llrs(self.calibration, scores, *sides, settings.clean_only)
        else:
            llrs = self.calibration.apply(scores, length_quality(test_sides, self.settings))
        return with_floor(llrs, settings.least_ratio)

    def pool_scores(
        self, models: Floats, tests: Sequence[Features], wanted: Bools | None = None
    ) -> PoolScores:
        """With `--mode=fused` the two directions are averaged, or stay apart for calibration to weigh."""
        pieces, shared, directions = self.split(models), self.settings.shared, []
        shares: tuple[Floats, Floats] = np.zeros(len(models)), np.zeros(len(tests))
        if shared.mode != "reverse":
            prepared = self._prepare(tests)
            directions.append(self._compare(pieces.by_part, pieces.moments, prepared, wanted))
            if self.sessions:
                shares = pieces.moments[:, -1], prepared.moments[:, -1]
        if shared.mode != "forward":
            directions.append(self._reversed(pieces.as_tests, tests, wanted))
        if len(directions) == 1 or (shared.calibration.speakers and shared.calibration.fusion == "fitted"):
            return PoolScores([scores for pools in directions for scores in pools], *shares)
        return PoolScores(list(np.mean(directions, axis=0)), *shares)

    def _reversed(
        self, speakers: Sequence[Floats], tests: Sequence[Features], wanted: Bools | None
    ) -> list[Floats]:
        enrolments, counts = unpack_tests(speakers)
        by_part = [*map(stack_padded, zip(*(self._enroll([test]) for test in tests), strict=True))]
        wanted = None if wanted is None else np.repeat(wanted, counts, axis=0).T
        pools = self._compare(by_part, self._model_moments(by_part), enrolments, wanted)
        return [
            (np.add.reduceat(scores, np.cumsum([0, *counts[:-1]]), axis=1) / counts).T for scores in pools
        ]

    def _enroll(self, sessions: Sequence[Features]) -> list[Floats]:
        recordings, models = [session for session in sessions if IS_COPY not in session.measures], []
        for number, (part, conf) in enumerate(zip(self.parts, self.settings.parts, strict=True)):
            used = sessions if conf.with_copies else recordings
            models.append(part.backend.enroll([session.by_part[number] for session in used]))
        return models

    def _model_moments(self, by_part: Sequence[Floats]) -> Floats:
        if not (norm := self.settings.shared.norm).needs_tests:
            return np.tile([0.0, 1.0], (len(by_part[0]), len(by_part)))
        scores = [
            part.score(models, part.cohort.tests) for part, models in zip(self.parts, by_part, strict=True)
        ]
        if self.sessions:
            return self.sessions.moments(self.pooled(scores))
        return np.hstack([impostor_moments(pool, norm.top) for pool in self.pooled(scores)])

    def _prepare(self, tests: Sequence[Features]) -> PreparedTests:
        by_part, of_cohort = [], []
        for number, part in enumerate(self.parts):
            new = [test.by_part[number] for test in tests if number not in test.prepared]
            made = iter(part.backend.prepare(new) if new else ())
            by_part.append(
                [test.prepared[number] if number in test.prepared else next(made) for test in tests]
            )
            of_cohort.append(part.score(part.cohort.models, by_part[-1]))
        norm, pools = self.settings.shared.norm, self.pooled(of_cohort)
        if self.sessions:
            return PreparedTests(by_part, self.sessions.moments([pool.T for pool in pools]))
        moments = [moments_of_tests(*pool, norm) for pool in zip(pools, self.cohort_moments, strict=True)]
        return PreparedTests(by_part, np.hstack(moments))

    def _compare(
        self, by_part: Sequence[Floats], moments: Floats, tests: PreparedTests, wanted: Bools | None
    ) -> list[Floats]:
        sides = zip(self.parts, by_part, tests.by_part, strict=True)
        raw = self.pooled([part.score(models, prepared, wanted) for part, models, prepared in sides])
        of_models, of_tests = (
            np.hsplit(each[:, : 2 * len(raw)], len(raw)) for each in (moments, tests.moments)
        )
        pools = zip(raw, of_models, of_tests, strict=True)
        return [normalise_scores(*pool, self.settings.shared.norm.kind) for pool in pools]

    def to_arrays(self, rounded: bool = True) -> Arrays:
        """Rounded as `--precision` says, or left exact for a later step of training."""
        arrays = flatten(self.calibration, "calibration") | {"cohort_moments": self.cohort_moments}
        arrays |= flatten(self.conditions, "conditions") | flatten(self.sessions, "sessions")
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
        sessions = rebuild(SessionCohort | None, arrays, "sessions")
        return cls(settings, parts, arrays["cohort_moments"], calibration, conditions, sessions)
