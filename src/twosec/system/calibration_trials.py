"""Calibrating an expert on trials among the stored sessions of speakers that it was not trained on."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.jobs.pool import Jobs
from twosec.system.calibration_sessions import CalibrationSession
from twosec.system.expert import Expert
from twosec.system.stored_features import StoredFeatures


def calibrate(
    expert: Expert, all_sessions: Sequence[CalibrationSession], stored: StoredFeatures, jobs: Jobs
) -> Calibration:
    """Every test meets the model of every session but its own."""
    parts = jobs.map(_enroll_sessions, jobs.split(all_sessions), "sessions", expert=expert, stored=stored)
    raw_models = {session: model for part in parts for session, model in part}
    sessions = list(raw_models)
    lengths = [[test.seconds for test in stored.of(session.owner("test"))] for session in sessions]
    session_of_test = np.repeat(np.arange(len(sessions)), [*map(len, lengths)])
    speakers = np.array([session.speaker for session in sessions])
    is_target = speakers[:, None] == speakers[session_of_test]
    is_trial = np.arange(len(sessions))[:, None] != session_of_test
    if not (is_target & is_trial).any() or is_target.all():
        raise UserError(
            "the held-out speakers have too little speech for calibration trials; "
            "shorten --calibration.test-seconds, or set --calibration.speakers=0"
        )
    models = expert.with_moments(list(raw_models.values()))
    tested = [session for session, seconds in zip(sessions, lengths, strict=True) if seconds]
    blocks = jobs.map(_score_tests, jobs.split(tested), "trials", expert=expert, models=models, stored=stored)
    seconds = np.broadcast_to(np.concatenate(lengths), is_trial.shape)
    scores, qualities = expert.evidence([pool[is_trial] for pool in np.dstack(blocks)], seconds[is_trial])
    return fit_calibration(scores, is_target[is_trial], qualities, scale_by_quality=True)


def _enroll_sessions(
    sessions: Sequence[CalibrationSession], expert: Expert, stored: StoredFeatures
) -> list[tuple[CalibrationSession, list[Floats]]]:
    models = []
    for session in sessions:
        with suppress(UnusableAudio):  # too little speech for a model: calibration does without
            models.append((session, expert.raw_model(stored.of(session.owner("enroll")))))
    return models


def _score_tests(
    sessions: Sequence[CalibrationSession], expert: Expert, models: Floats, stored: StoredFeatures
) -> Floats:
    """[pools, models, tests]"""
    tests = [test for session in sessions for test in stored.of(session.owner("test"))]
    return np.stack(expert.pool_scores(models, tests))
