import numpy as np
import pytest
from programs import compute_eer
from scipy.optimize import linprog
from scipy.stats import norm
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import log_loss, roc_curve

from twosec.errors import UserError
from twosec.evaluation.detection import (
    CostSettings,
    actual_dcf,
    cllr,
    det_points,
    eer,
    min_cllr,
    min_dcf,
)
from twosec.evaluation.intervals import speaker_weights
from twosec.evaluation.verification import kaldi_eer_replicates


def random_trials(seed):
    """Few or many trials; rounding makes most of them tie for some seeds."""
    rng = np.random.default_rng(seed)
    is_target = np.append([True, False], rng.random(rng.choice([8, 300])) < rng.uniform(0.1, 0.9))
    scores = rng.normal(rng.uniform(-1, 3) * is_target)
    return scores.round(rng.choice([0, 1, 9])), is_target


def balanced(is_target):
    return np.where(is_target, 1 / is_target.sum(), 1 / (~is_target).sum())


@pytest.mark.parametrize("seed", range(20))
def test_metrics_agree_with_independent_implementations(seed):
    scores, is_target = random_trials(seed)
    p_fa, p_hit, _ = roc_curve(is_target, scores, drop_intermediate=False)
    p_miss = 1 - p_hit

    # The hull's EER is the least error of any mixture of thresholds whose two rates are equal.
    mixture = linprog(p_miss, A_eq=[p_miss - p_fa, np.ones_like(p_fa)], b_eq=[0, 1])
    assert eer(scores, is_target) == pytest.approx(mixture.fun, abs=1e-8)

    cost = CostSettings(p_target=0.05, c_miss=10.0)
    assert min_dcf(scores, is_target, cost) == pytest.approx(min(0.5 * p_miss + 0.95 * p_fa) / 0.5)

    weights = balanced(is_target)
    bits = log_loss(is_target, 1 / (1 + np.exp(-scores)), sample_weight=weights) / np.log(2)
    assert cllr(scores, is_target) == pytest.approx(bits)
    best = IsotonicRegression().fit_transform(scores, is_target, sample_weight=weights)
    bits = log_loss(is_target, best, sample_weight=weights) / np.log(2)
    assert min_cllr(scores, is_target) == pytest.approx(bits, abs=1e-9)

    np.testing.assert_allclose(det_points(scores, is_target), [p_miss[::-1], p_fa[::-1]], atol=1e-12)
    assert actual_dcf(scores, is_target, cost) >= min_dcf(scores, is_target, cost) - 1e-12


def test_gaussian_scores_give_the_closed_forms():
    quantiles = norm.ppf((np.arange(50_000) + 0.5) / 50_000)
    llrs = np.concatenate([3 * quantiles + 4.5, 3 * quantiles - 4.5])
    is_target = np.arange(100_000) < 50_000
    cost = CostSettings()
    threshold = np.log(99)
    expected = norm.cdf(threshold, 4.5, 3) + 99 * norm.sf(threshold, -4.5, 3)
    assert eer(llrs, is_target) == pytest.approx(norm.cdf(-1.5), abs=1e-4)
    assert actual_dcf(llrs, is_target, cost) == pytest.approx(expected, abs=2e-3)
    assert min_dcf(llrs, is_target, cost) == pytest.approx(expected, abs=2e-3)
    assert cllr(llrs, is_target) == pytest.approx(min_cllr(llrs, is_target), abs=1e-3)
    p_miss, p_fa = det_points(llrs, is_target, most=100)
    assert len(p_miss) <= 201
    assert (p_miss[0], p_fa[0], p_miss[-1], p_fa[-1]) == (0, 1, 1, 0)


def test_equal_scores_are_chance_and_separate_ones_perfect():
    is_target = np.eye(4, dtype=bool)
    assert eer(np.zeros((4, 4)), is_target) == 0.5
    assert min_cllr(np.zeros((4, 4)), is_target) == pytest.approx(1)
    assert cllr(np.zeros((4, 4)), is_target) == pytest.approx(1)
    assert eer(np.eye(4), is_target) == 0
    assert eer(-np.eye(4), is_target) == 0.5
    assert np.isfinite(cllr(-1e6 * np.eye(4), is_target))


@pytest.mark.parametrize(
    ("scores", "is_target", "message"),
    [
        ([1, 2], [True, True], "is a non-target"),
        ([1, 2], [False, False], "is a target"),
        ([1, np.nan], [True, False], "NaN"),
    ],
)
def test_unusable_trials_are_refused(scores, is_target, message):
    with pytest.raises(UserError, match=message):
        eer(np.array(scores, dtype=float), np.array(is_target))


def test_the_eer_lies_just_under_kaldis_on_a_long_list(kaldi):
    is_target = np.arange(50_000) % 5 == 0
    scores = np.random.default_rng(0).normal(3.0 * is_target)
    theirs = compute_eer(kaldi, scores, is_target)
    assert theirs - 0.1 < 100 * eer(scores, is_target) <= theirs + 0.01


@pytest.mark.parametrize(("trials", "every"), [(12, 2), (40, 3), (301, 7), (3000, 2), (50_000, 5)])
def test_kaldis_eer_is_that_of_its_program(kaldi, trials, every):
    is_target, speakers = np.arange(trials) % every == 0, np.arange(trials) % 11
    for seed in range(4):
        scores = np.random.default_rng(seed).normal((1.0 + seed) * is_target).astype(np.float32)
        replicates = kaldi_eer_replicates(scores, is_target, speakers, speakers, speaker_weights(11, 0, 50))
        assert 100 * replicates[0] == pytest.approx(compute_eer(kaldi, scores, is_target), rel=6e-4)
