import numpy as np
import pytest

from twosec.evaluation.calibration import fit_calibration
from twosec.evaluation.conditions import ConditionSpace
from twosec.evaluation.ratio_bounds import held_within

CENTRES = np.random.default_rng(0).normal(size=(40, 12)) * [9, 9, 9, 6, 6, 6, 6, 6, 0, 0, 0, 0]


def sides(conditions, seed, seconds=2.0):
    profiles = CENTRES[conditions] + np.random.default_rng(seed).normal(size=(len(conditions), 12))
    return np.column_stack([np.broadcast_to(seconds, len(conditions)), profiles])


@pytest.fixture(scope="module")
def space():
    conditions = np.repeat(np.arange(30), 30)
    return ConditionSpace.fit(
        sides(conditions, 1, np.tile([1.0, 10.0], 450)), conditions, conditions == 0, speakers=50
    )


def test_mismatch_is_flat_within_a_condition_that_it_never_met_and_high_across_two(space):
    here, there = np.full(40, 35), np.full(40, 36)
    within, across = (space.qualities(sides(here, 2), sides(tests, 3), False)[2] for tests in (here, there))
    assert np.mean(within == space.mismatch_range[0]) > 0.75
    assert across.min() > 2 * space.mismatch_range[0]


def test_lengths_count_no_further_than_those_it_saw(space):
    tests = sides(np.zeros(4, int), 2, np.array([0.3, 1, 10, 300]))
    assert space.qualities(tests[:1], tests, False)[1].ravel() == pytest.approx([1, 1, 10**-0.5, 10**-0.5])


def test_familiarity_is_1_for_the_usual_and_falls_with_the_more_unusual_side(space):
    usual = sides(np.arange(300) % 30, 2)
    assert np.mean(space.familiarity(usual, usual, False) == 1) > 0.95
    odd = usual[0] + np.outer([10, 20, 40], np.arange(13) == 12)
    (falling,) = space.familiarity(usual[:1], odd, False)
    assert 1 > falling[0] > falling[1] > falling[2] > 0
    assert space.familiarity(odd, usual[:1], False).ravel() == pytest.approx(falling)


def test_a_system_for_clean_speech_is_familiar_with_nothing_else(space):
    clean, degraded = sides(np.zeros(50, int), 2), sides(np.arange(1, 30), 3)
    assert np.median(space.familiarity(clean, clean, True)) == 1
    assert space.familiarity(degraded, degraded, True).max() < 0.01


def test_bounded_ratios_keep_their_order_and_the_modest_ones_their_value():
    llrs = np.linspace(-25, 25, 501)
    held = held_within(llrs, -6.0, 7.0)
    assert (np.diff(held) > 0).all() and (held[0], held[-1]) == pytest.approx((-6, 7))
    assert held[abs(llrs) < 2] == pytest.approx(llrs[abs(llrs) < 2], abs=0.02)


def test_a_trials_weight_counts_as_repeating_it():
    rng = np.random.default_rng(0)
    is_target, repeats = rng.random(3000) < 0.3, rng.integers(1, 4, 3000)
    scores = rng.normal(size=3000) + 2 * is_target + 0.5 * repeats * ~is_target
    weighted = fit_calibration([scores], is_target, trial_weights=repeats.astype(float))
    repeated = fit_calibration([scores.repeat(repeats)], is_target.repeat(repeats))
    assert weighted.weights == pytest.approx(repeated.weights, rel=1e-3)
    assert weighted.weights != pytest.approx(fit_calibration([scores], is_target).weights, rel=0.02)
