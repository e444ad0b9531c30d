import numpy as np
import pytest
from scipy.stats import bootstrap, norm, ttest_1samp
from sklearn.metrics import top_k_accuracy_score

from twosec.evaluation import detection
from twosec.evaluation.identification import Ranking, closed_set_replicates, open_set_replicates
from twosec.evaluation.intervals import Estimate, p_value, resampled_mean, speaker_weights
from twosec.evaluation.verification import verification_replicates
from twosec.io.formats.trials import TrialTable
from twosec.pipeline.trial_speakers import link_speakers

COST = detection.CostSettings(p_target=0.05)


def population(rng, speakers=30, tests_each=10, separation=3.0):
    """[models, tests] scores of unit variance, half of which belongs to the speakers, and who is who."""
    model_speakers, test_speakers = np.meshgrid(
        np.arange(speakers), np.arange(speakers).repeat(tests_each), indexing="ij"
    )
    is_target = model_speakers == test_speakers
    as_target, as_model, as_test = rng.normal(size=(3, speakers))
    effects = np.where(
        is_target, as_target[test_speakers], (as_model[model_speakers] + as_test[test_speakers]) / 2**0.5
    )
    scores = separation * is_target + (effects + rng.normal(size=is_target.shape)) / 2**0.5
    return scores, is_target, model_speakers, test_speakers


def replicates(trials, weights):
    return verification_replicates(*(array.ravel() for array in trials), weights, COST)


def test_a_mean_agrees_with_scipys_bootstrap_of_speakers():
    rng = np.random.default_rng(0)
    right = rng.random((40, 25)) < rng.random((40, 1))
    theirs = bootstrap([right.mean(axis=1)], np.mean, method="BCa", random_state=0).confidence_interval
    ours = Estimate.of(resampled_mean(right.ravel(), np.arange(40).repeat(25), speaker_weights(40)), 40)
    assert ours == pytest.approx((right.mean(), *theirs), abs=0.01)


@pytest.mark.parametrize("speakers", [8, 40])
def test_the_p_value_agrees_with_the_interval_and_the_paired_t_test(speakers):
    weights = speaker_weights(speakers)
    for shift in np.linspace(0, 4, 20) / speakers**0.5:
        gains = shift + norm.ppf((np.arange(speakers) + 0.5) / speakers)
        differences = resampled_mean(gains, np.arange(speakers), weights)
        p, interval = p_value(differences, speakers), Estimate.of(differences, speakers)
        assert p == pytest.approx(ttest_1samp(gains, 0).pvalue, rel=0.2, abs=0.02)
        assert (p < 0.05) == (interval.low > 0) or abs(p - 0.05) < 0.005


def test_one_speaker_gives_no_interval():
    value, *ends = Estimate.of(
        resampled_mean(np.array([True, False]), np.zeros(2, int), speaker_weights(1)), 1
    )
    assert value == 0.5
    assert np.isnan(ends).all()


@pytest.mark.parametrize(
    ("speakers", "tests_each", "decimals"), [(2, 1, 9), (3, 4, 0), (30, 60, 9), (30, 60, 1)]
)
def test_the_first_replicate_is_the_exact_figure(speakers, tests_each, decimals):
    scores, is_target, *who = population(np.random.default_rng(1), speakers, tests_each)
    scores = scores.round(decimals)
    figures = replicates((scores, is_target, *who), speaker_weights(speakers, resamples=50))
    assert {metric: figure[0] for metric, figure in figures.items()} == pytest.approx(
        {
            "eer": detection.eer(scores, is_target),
            "min_dcf": detection.min_dcf(scores, is_target, COST),
            "actual_dcf": detection.actual_dcf(scores, is_target, COST),
            "cllr": detection.cllr(scores, is_target),
            "min_cllr": detection.min_cllr(scores, is_target),
        }
    )
    assert all(0 <= Estimate.of(figure).low <= Estimate.of(figure).high for figure in figures.values())


def test_the_eer_interval_covers_the_truth_and_is_no_wider_than_needed():
    rng, weights = np.random.default_rng(2), speaker_weights(30, resamples=200)
    value, low, high = np.transpose(
        [Estimate.of(replicates(population(rng), weights)["eer"], 30) for _ in range(100)]
    )
    assert np.mean((low < norm.cdf(-1.5)) & (norm.cdf(-1.5) < high)) > 0.8
    assert np.mean(high - low) == pytest.approx(3.92 * value.std(), rel=0.25)


def test_pairing_finds_a_gain_that_the_separate_intervals_hide():
    weights = speaker_weights(30)
    worse, better = (
        replicates(population(np.random.default_rng(3), separation=s), weights)["eer"] for s in (3, 3.2)
    )
    assert Estimate.of(better).high > Estimate.of(worse).value
    assert p_value(worse - better) < 0.01
    assert p_value(worse - worse) == 1


def test_closed_set_accuracy_agrees_with_scikit_learn():
    scores, is_target, _, speakers = population(np.random.default_rng(4), separation=2)
    figures = closed_set_replicates(Ranking.of(scores, is_target), speakers[0], speaker_weights(30), [5])
    for name, k in (("accuracy", 1), ("top5_accuracy", 5)):
        assert figures[name][0] == pytest.approx(top_k_accuracy_score(speakers[0], scores.T, k=k))


def test_ties_earn_chance_and_strangers_are_left_out():
    ranking = Ranking.of(np.zeros((4, 5)), np.eye(4, 5, dtype=bool))
    weights = speaker_weights(5)
    figures = closed_set_replicates(ranking, np.arange(5), weights, [2])
    assert (figures["accuracy"][0], figures["top2_accuracy"][0]) == (0.25, 0.5)
    assert open_set_replicates(ranking, np.arange(5), weights, 0.01)["open_set_eer"][0] == 1


def test_open_set_figures_agree_with_a_sweep_of_thresholds():
    scores, is_target, _, speakers = population(np.random.default_rng(5), tests_each=200)
    scores, is_target = scores[:20], is_target[:20]
    known = is_target.any(axis=0)
    named = is_target[scores.argmax(axis=0), np.arange(len(known))]
    thresholds = np.linspace(0, 6, 600)[:, None]
    succeeded = (named & (scores.max(axis=0) >= thresholds))[:, known].mean(axis=1)
    alarms = (np.where(is_target, -99, scores).max(axis=0) >= thresholds).mean(axis=1)
    figures = open_set_replicates(
        Ranking.of(scores, is_target), speakers[0], speaker_weights(30, 0, 20), 0.05
    )
    assert figures["open_set_eer"][0] == pytest.approx(np.maximum(1 - succeeded, alarms).min(), abs=0.005)
    assert figures["open_set_accuracy"][0] == pytest.approx(succeeded[alarms <= 0.05].max(), abs=0.015)


def test_open_set_resamples_may_lack_any_right_answer():
    ranking = Ranking.of(np.array([[2.0, 1], [0, 0]]), np.eye(2, dtype=bool))
    figures = open_set_replicates(ranking, np.arange(2), speaker_weights(2), 0.01)
    assert Estimate.of(figures["open_set_accuracy"]) == (0.5, 0, 1)
    assert Estimate.of(figures["open_set_eer"]) == (0.5, 0, 1)


def test_target_trials_and_names_link_speakers():
    is_target = np.array([[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]], dtype=bool)
    trials = TrialTable.from_grid(["a1", "a2", "b"], ["t", "u", "v", "w"], is_target)
    assert [part.tolist() for part in link_speakers(trials, {})] == [[0, 0, 1], [0, 1, 2, 3]]
    assert link_speakers(trials, {"v": "c", "w": "c"})[1].tolist() == [0, 1, 2, 2]
