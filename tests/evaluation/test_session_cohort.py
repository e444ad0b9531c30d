import numpy as np
import pytest

from twosec.evaluation.normalisation import normalise_scores
from twosec.evaluation.session_cohort import LEAST_FAMILIARITY, Harshness, SessionCohort

NO_FLOOR = np.full(2, -np.inf)


def test_the_moments_and_the_harsh_share_are_of_the_closest_sessions():
    is_harsh = np.array([True, False, True, False, False])
    pools = [np.array([[9.0, 5, 7, 0, 1], [0, 4, 1, 2, 6]]), np.array([[0.0, 0, 1, 1, 1], [3, 3, 3, 0, 0]])]
    moments = SessionCohort(is_harsh, 3, np.array([5, 0, 0, 0.5])).moments(pools)
    spread = np.std([5, 7, 9])
    assert moments == pytest.approx(np.array([[7, spread, 1, 0.5, 2 / 3], [5, spread, 3, 0.5, 0]]))


def test_a_mark_that_strangers_share_is_taken_out_only_if_some_sessions_bear_it():
    rng = np.random.default_rng(0)
    mark = 1.2 * rng.standard_normal(100)

    def voices(count, marked):
        vectors = rng.standard_normal((count, 100)) + np.outer(marked, mark)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def typical_stranger(marked_sessions):
        cohort, models, tests = (
            voices(1000, marked_sessions),
            voices(20, np.ones(20)),
            voices(20, np.ones(20)),
        )
        sessions = SessionCohort(marked_sessions, 50, NO_FLOOR)
        of_models, of_tests = (sessions.moments([side @ cohort.T]) for side in (models, tests))
        return np.median(
            normalise_scores(models @ tests.T, of_models[:, :2], of_tests[:, :2], "s")
        ), of_tests[:, 2]

    (unmet, _), (met, shares) = (typical_stranger(np.arange(1000) < count) for count in (0, 100))
    assert met < 0 < 5 < unmet and shares.min() > 0.9


def test_ratios_fade_from_the_usual_share_to_twice_that_by_the_harsher_side():
    harshness = Harshness.fit(np.linspace(0, 1 / 3, 101))
    assert harshness.usual_share == pytest.approx(0.3)
    familiarity = harshness.familiarity(np.array([0, 0.45]), np.array([0.3, 0.36, 1]))
    assert familiarity == pytest.approx(
        np.array([[1, 0.8, LEAST_FAMILIARITY], [0.5, 0.5, LEAST_FAMILIARITY]])
    )


def test_with_no_harsh_sessions_nothing_fades():
    assert Harshness.fit(np.zeros(50)) is None
