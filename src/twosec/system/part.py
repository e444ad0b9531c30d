"""One part of a system: a trained back end with its cohort."""

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.normalisation import NormalisationSettings, impostor_moments, normalise_scores
from twosec.models.backends.base import Backend, find_backend
from twosec.models.background import Background, Session, by_speaker
from twosec.seeds import rng_for
from twosec.system.design import PartSettings

MODELS_PER_BLOCK = 256
TESTS_PER_BLOCK = 64

# A cohort model is enrolled on no more sessions of each copy than this, to stay like a real one.
COHORT_SESSIONS = 15
LEAST_COHORT = 3


@dataclass(frozen=True, eq=False)
class Cohort:
    """What the kind of normalisation doesn't use is empty."""

    models: Floats
    moments: Floats
    """[models, 2], for ZT-norm."""
    test_rows: Floats
    """The prepared tests, stacked."""
    test_ends: Floats

    @property
    def tests(self) -> list[Floats]:
        """If it has none of its own, the models stand in."""
        if not self.test_rows.size:
            return list(self.models[:, None])
        return np.split(self.test_rows, self.test_ends.astype(np.intp))[:-1]


@dataclass(frozen=True, eq=False)
class Part:
    """A model is the back end's, followed by the mean and deviation of its scores against the cohort."""

    norm: NormalisationSettings
    backend: Backend
    cohort: Cohort
    model_size: int

    def with_moments(self, models: Floats) -> Floats:
        """The back end's models [n, size - 2] to this part's [n, size]."""
        moments: Floats = np.tile([0.0, 1.0], (len(models), 1))
        if self.norm.needs_tests:
            moments = impostor_moments(_raw_scores(self.backend, models, self.cohort.tests), self.norm.top)
        return np.hstack([models, moments], dtype=np.float32)

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        """[models, size] and each test's [frames, dim] to [models, tests]."""
        prepared = list(self.backend.prepare(tests))
        scores = _raw_scores(self.backend, models[:, :-2], prepared)
        cohort_scores = _raw_scores(self.backend, self.cohort.models, prepared)
        return normalise_scores(scores, models[:, -2:], cohort_scores, self.cohort.moments, self.norm)


def train_part(settings: PartSettings, background: Background) -> Part:
    backend = find_backend(settings.backend).train(settings.model, background)
    cohort = _build_cohort(backend, settings.norm, background.where(last_copy=settings.norm.copies))
    if cohort.models.size:
        return Part(settings.norm, backend, cohort, cohort.models.shape[1] + 2)
    some = [matrix for _, matrix in background.sample_sessions(COHORT_SESSIONS, "size")]
    return Part(settings.norm, backend, cohort, len(backend.enroll(some)) + 2)


class _Impostor(NamedTuple):
    person: str
    model: Floats | None
    test: Floats | None


def _build_cohort(backend: Backend, norm: NormalisationSettings, background: Background) -> Cohort:
    nothing = np.empty((0, 0), np.float32)
    cohort = Cohort(nothing, nothing, nothing, np.empty(0))
    if norm.kind == "none":
        return cohort
    chosen = rng_for(background.seed, "cohort").permutation(list(background.speakers))[: norm.cohort].tolist()
    impostors = background.total(
        _enroll_impostors, backend=backend, norm=norm, chosen=chosen, seed=background.seed
    )
    persons = np.array([one.person for one in impostors])
    if len(set(persons)) < LEAST_COHORT:
        raise UserError(
            f"score normalisation needs {LEAST_COHORT} background speakers or more; set --norm.kind=none"
        )
    if tests := [one.test for one in impostors if one.test is not None]:
        cohort = replace(
            cohort, test_rows=np.vstack(tests), test_ends=np.cumsum([len(test) for test in tests])
        )
    if models := [one.model for one in impostors if one.model is not None]:
        cohort = replace(cohort, models=np.stack(models, dtype=np.float32))
    if norm.kind == "zt":
        scores = _raw_scores(backend, cohort.models, tests)
        cohort = replace(cohort, moments=impostor_moments(scores, norm.top, own=persons[:, None] == persons))
    return cohort


def _enroll_impostors(
    sessions: Iterable[Session], backend: Backend, norm: NormalisationSettings, chosen: list[str], seed: int
) -> list[_Impostor]:
    impostors, wanted = [], set(chosen)
    needs_tests = norm.needs_tests and not (backend.symmetric and norm.kind == "s")
    for speaker, group in by_speaker(sessions):
        if speaker in wanted:
            own = list(itertools.islice(group, COHORT_SESSIONS * (1 + norm.copies)))
            drawn = own[rng_for(seed, "cohort test", speaker).integers(len(own))]
            with suppress(UnusableAudio):  # too little speech for a model: the cohort does without
                model = backend.enroll(_as_enrolled(own)) if norm.needs_models else None
                test = np.array(*backend.prepare([drawn.matrix])) if needs_tests else None
                impostors.append(_Impostor(drawn.label.person, model, test))
    return impostors


def _as_enrolled(sessions: Sequence[Session]) -> list[Floats]:
    """As a system enrols: each recording whole, and then its degraded cuts."""
    clean = itertools.groupby(
        (one for one in sessions if not one.label.copy), lambda one: one.label.recording
    )
    whole = [np.concatenate([matrix for _, matrix in cuts]) for _, cuts in clean]
    return whole + [matrix for label, matrix in sessions if label.copy]


def _raw_scores(backend: Backend, models: Floats, tests: Sequence[Floats]) -> Floats:
    scores = np.empty((len(models), len(tests)))
    for rows, columns in itertools.product(
        blocks(len(models), MODELS_PER_BLOCK), blocks(len(tests), TESTS_PER_BLOCK)
    ):
        scores[rows, columns] = backend.score(np.asarray(models[rows], np.float32), tests[columns])
    return scores
