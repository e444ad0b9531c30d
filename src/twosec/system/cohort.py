"""Enrolling background speakers as the impostors that scores are normalised against."""

import itertools
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from twosec.arrays import Bools, Floats, stack_padded
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.normalisation import NormalisationSettings, impostor_moments
from twosec.evaluation.session_cohort import SessionCohort
from twosec.models.backends.base import Backend
from twosec.models.background import Background, Session, by_speaker
from twosec.seeds import rng_for
from twosec.system.conf import SystemSettings
from twosec.system.expert import Expert
from twosec.system.part import Cohort, Part

# A cohort model is enrolled on no more sessions of each copy than this, to stay like a real speaker's.
COHORT_SESSIONS = 15
LEAST_COHORT = 3
# A small background gives fewer sessions than were asked for, and --norm.top shrinks with them to this.
LEAST_TOP = 20
# So many of a cohort's sessions settle how they score against the rest.
SAMPLED_SESSIONS = 400


class _Impostor(NamedTuple):
    name: str
    """Of the speaker, or of the one session."""
    person: str
    copy: int
    model: Floats | None
    test: Floats | None


def with_cohort(settings: SystemSettings, trained: Sequence[tuple[Backend, Background]]) -> Expert:
    """The expert of these back ends, each given with the background that it was trained on."""
    norm = settings.shared.norm
    by_part = [_impostors(backend, norm, background, settings.shared.seed) for backend, background in trained]
    everywhere = set.intersection(*({impostor.name for impostor in cohort} for cohort in by_part))
    by_part = [[impostor for impostor in cohort if impostor.name in everywhere] for cohort in by_part]
    persons = np.array([impostor.person for impostor in by_part[0]])
    if norm.kind != "none" and len(set(persons)) < LEAST_COHORT:
        raise UserError(
            f"score normalisation needs {LEAST_COHORT} background speakers or more; set --norm.kind=none"
        )
    parts = [_part(*pair, cohort) for pair, cohort in zip(trained, by_part, strict=True)]
    expert = Expert(settings, parts, np.empty((len(parts), 0, 2)))
    if not (norm.joint or norm.kind == "zt" or norm.sessions):
        return expert
    some = slice(None, None, math.ceil(len(persons) / SAMPLED_SESSIONS) if norm.sessions else 1)
    among = [part.score(part.cohort.models, part.cohort.tests[some]) for part in parts]
    same_person = persons[:, None] == persons[some]
    if norm.joint:
        spreads = [max(float(scores[~same_person].std()), 1e-12) for scores in among]
        parts = [replace(part, scale=1 / spread) for part, spread in zip(parts, spreads, strict=True)]
        among = [part.scale * scores for part, scores in zip(parts, among, strict=True)]
    pools = expert.pooled(among)
    if not norm.sessions:
        return Expert(settings, parts, np.stack([impostor_moments(s, norm.top, same_person) for s in pools]))
    is_harsh = np.array([impostor.copy > settings.shared.augment.copies for impostor in by_part[0]])
    sessions = _session_cohort(pools, same_person, is_harsh, norm)
    return Expert(settings, parts, np.empty((len(pools), 0, 2)), sessions=sessions)


def _session_cohort(
    pools: Sequence[Floats], same_person: Bools, is_harsh: Bools, norm: NormalisationSettings
) -> SessionCohort:
    """From each pool's scores of the cohort against a sample of itself."""
    top = max(round(norm.top * min(len(is_harsh) / norm.sessions, 1)), LEAST_TOP)
    own = np.hstack([impostor_moments(scores.T, top, same_person.T) for scores in pools])
    least = np.percentile(own, norm.floor, axis=0) if norm.floor else np.full(own.shape[1], -np.inf)
    return SessionCohort(is_harsh, top, least)


def _part(backend: Backend, background: Background, impostors: Sequence[_Impostor]) -> Part:
    nothing = np.empty((0, 0), np.float32)
    models = [impostor.model for impostor in impostors if impostor.model is not None]
    tests = [impostor.test for impostor in impostors if impostor.test is not None]
    cohort = Cohort(
        stack_padded(models) if models else nothing,
        np.vstack(tests) if tests else nothing,
        np.cumsum([len(test) for test in tests], dtype=np.float64),
    )
    if not backend.fixed_size:
        return Part(backend, cohort, 1)
    if models:
        return Part(backend, cohort, len(models[0]))
    some = [matrix for _, matrix in background.sample_sessions(COHORT_SESSIONS, "size")]
    return Part(backend, cohort, len(backend.enroll(some)))


def _impostors(
    backend: Backend, norm: NormalisationSettings, background: Background, seed: int
) -> list[_Impostor]:
    if norm.kind == "none":
        return []
    if norm.sessions:
        everything = background.where(last_copy=math.inf)
        share = norm.sessions / sum(tally.sessions for tally in everything.speakers.values())
        return everything.total(_enroll_sessions, backend=backend, norm=norm, share=share, seed=seed)
    chosen = rng_for(seed, "cohort").permutation(list(background.speakers))[: norm.cohort].tolist()
    return background.where(last_copy=norm.copies).total(
        _enroll_impostors, backend=backend, norm=norm, chosen=chosen, seed=seed
    )


def _enroll_impostors(
    sessions: Iterable[Session], backend: Backend, norm: NormalisationSettings, chosen: list[str], seed: int
) -> list[_Impostor]:
    impostors, wanted = [], set(chosen)
    for speaker, group in by_speaker(sessions):
        if speaker in wanted:
            speaker_sessions = list(itertools.islice(group, COHORT_SESSIONS * (1 + norm.copies)))
            drawn = speaker_sessions[rng_for(seed, "cohort test", speaker).integers(len(speaker_sessions))]
            with suppress(UnusableAudio):  # too little speech for a model: the cohort does without
                impostors.append(_impostor(speaker, _as_enrolled(speaker_sessions), drawn, backend, norm))
    return impostors


def _enroll_sessions(
    sessions: Iterable[Session], backend: Backend, norm: NormalisationSettings, share: float, seed: int
) -> list[_Impostor]:
    """Each keeps its one condition, so a recording's closest impostors are those recorded alike."""
    impostors = []
    for session in sessions:
        if rng_for(seed, "cohort", session.label.id).random() < share:
            with suppress(UnusableAudio):
                impostors.append(_impostor(session.label.id, [session.matrix], session, backend, norm))
    return impostors


def _impostor(
    name: str, enrolment: list[Floats], test: Session, backend: Backend, norm: NormalisationSettings
) -> _Impostor:
    needs_test = norm.needs_tests and not (backend.symmetric and norm.kind == "s")
    return _Impostor(
        name,
        test.label.person,
        test.label.copy,
        backend.enroll(enrolment) if norm.needs_models else None,
        np.array(*backend.prepare([test.matrix])) if needs_test else None,
    )


def _as_enrolled(sessions: Sequence[Session]) -> list[Floats]:
    """As a system enrols: each recording whole, and then its degraded cuts."""
    clean = itertools.groupby(
        (session for session in sessions if not session.label.copy), lambda session: session.label.recording
    )
    whole = [np.concatenate([matrix for _, matrix in cuts]) for _, cuts in clean]
    return whole + [matrix for label, matrix in sessions if label.copy]
