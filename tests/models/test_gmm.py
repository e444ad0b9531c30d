import itertools

import numpy as np
import pytest
from drawn import draw, in_sklearn, random_gmm
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

from twosec.errors import UserError
from twosec.models.gmm import accumulate
from twosec.models.gmm.bank import score_gmms, small_e_step
from twosec.models.gmm.clustering import k_harmonic_means, k_means
from twosec.models.gmm.training import (
    GmmSettings,
    maximise,
    run_em,
    single_gaussian,
    start_from_clusters,
    train_gmm,
)

STARTS = ["khm", "kmeans", "split"]


def test_k_harmonic_means_agrees_with_voicebox(golden):
    data = np.loadtxt(golden / "gmm_data.txt")
    points = (data - data.mean(axis=0)) / data.std(axis=0)
    np.testing.assert_allclose(
        k_harmonic_means(points, points[:4]), np.loadtxt(golden / "khm_centres.txt"), atol=1e-5
    )


@pytest.mark.parametrize(("name", "passes"), [("gmm_10iter", 10), ("gmm_default", 3)])
def test_em_agrees_with_voicebox(golden, name, passes):
    data = np.loadtxt(golden / "gmm_data.txt")
    floor = data.var(axis=0) / len(data) ** 2
    gmm = start_from_clusters(
        data, single_gaussian(data), lambda points: k_harmonic_means(points, points[:4]), floor
    )
    gmm = run_em(gmm, lambda model: accumulate(model, data), floor, passes)
    ours = np.column_stack([gmm.weights, gmm.means, gmm.variances])
    np.testing.assert_allclose(ours, np.loadtxt(golden / f"{name}.txt"), rtol=1e-4)


def test_k_means_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    points = draw(random_gmm(rng), 500, rng).astype(np.float64)
    peer = KMeans(5, init=points[:5], n_init=1, max_iter=3, tol=0).fit(points)
    np.testing.assert_allclose(k_means(points, points[:5], 3), peer.cluster_centers_, atol=1e-6)


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 30))
def test_likelihoods_and_posteriors_agree_with_scikit_learn(seed, size, dim):
    rng = np.random.default_rng(seed)
    gmm = random_gmm(rng, size, dim)
    frames = draw(random_gmm(rng, size, dim), 50, rng)
    peer, exact = in_sklearn(gmm), frames.astype(np.float64)
    np.testing.assert_allclose(gmm.log_likelihoods(frames), peer.score_samples(exact), rtol=1e-5, atol=1e-4)
    np.testing.assert_allclose(gmm.posteriors(frames), peer.predict_proba(exact), atol=1e-3)


def test_a_block_of_tests_scores_as_each_pair_alone():
    rng = np.random.default_rng(1)
    gmms = [random_gmm(rng, size) for size in (3, 100, 3, 1, 100, 100)]
    tests = [draw(gmms[0], count, rng) for count in (1, 700, 30, 1200, 2)]
    expected = [[in_sklearn(gmm).score(test.astype(np.float64)) for gmm in gmms] for test in tests]
    np.testing.assert_allclose(score_gmms(gmms, tests), expected, rtol=1e-5)


def test_statistics_of_parts_add_up_to_the_whole():
    rng = np.random.default_rng(2)
    gmm = random_gmm(rng, 64)
    frames = draw(gmm, 9000, rng)
    whole, parts = accumulate(gmm, frames), accumulate(gmm, frames[:777]) + accumulate(gmm, frames[777:])
    for name in ("counts", "sums", "squares", "log_likelihood"):
        np.testing.assert_allclose(getattr(parts, name), getattr(whole, name), rtol=1e-4, atol=1e-3)
    assert whole.sums.dtype == np.float64


@pytest.mark.parametrize(("size", "count"), [(1, 1), (5, 33), (16, 1000)])
def test_the_small_e_step_agrees_with_scikit_learn(size, count):
    rng = np.random.default_rng(size)
    gmm = random_gmm(rng, size)
    frames = draw(gmm, count, rng).astype(np.float64)
    stats, posteriors = small_e_step(frames, gmm.centre)(gmm), in_sklearn(gmm).predict_proba(frames)
    for sums, power in ((stats.counts[:, None], 0), (stats.sums, 1), (stats.squares, 2)):
        assert np.allclose(sums, posteriors.T @ frames**power, rtol=1e-3, atol=1e-2)
    assert stats.mean_log_likelihood == pytest.approx(in_sklearn(gmm).score(frames), abs=1e-3)


@pytest.mark.parametrize("init", STARTS)
def test_training_recovers_known_parameters(init):
    rng = np.random.default_rng(3)
    truth = random_gmm(rng, 4, 3, spread=4)
    gmm = train_gmm(draw(truth, 20000, rng), GmmSettings(4, init, tolerance=1e-6), rng)
    order = np.linalg.norm(truth.means[:, None] - gmm.means, axis=2).argmin(axis=1)
    np.testing.assert_allclose(gmm.weights[order], truth.weights, atol=0.02)
    np.testing.assert_allclose(gmm.means[order], truth.means, atol=0.1)
    np.testing.assert_allclose(gmm.variances[order], truth.variances, rtol=0.12)


def test_likelihood_never_falls():
    rng = np.random.default_rng(4)
    frames, gmm, history = draw(random_gmm(rng, 9), 400, rng), random_gmm(rng, 20), []
    for _ in range(30):
        stats = accumulate(gmm, frames)
        history.append(stats.mean_log_likelihood)
        gmm = maximise(gmm, stats, np.full(4, 0.05))
    assert all(after > before - 1e-5 for before, after in itertools.pairwise(history))
    assert history[-1] > history[0] + 1


@pytest.mark.parametrize("init", STARTS)
def test_awkward_data_gives_a_floored_finite_model(init):
    rng = np.random.default_rng(5)
    far, constant, two_values = rng.normal(9999, 1, 300), np.full(300, 7.3), 9999.0 * (rng.random(300) < 0.3)
    frames = np.column_stack([far, constant, two_values, np.zeros(300)]).astype(np.float32)
    frames[:100] = frames[0]
    gmm = train_gmm(frames, GmmSettings(16, init), rng)
    assert (gmm.variances >= 0.0099 * frames.var(axis=0, dtype=np.float64)).all()
    expected = in_sklearn(gmm).score_samples(frames.astype(np.float64))
    np.testing.assert_allclose(gmm.log_likelihoods(frames), expected, atol=1e-2)


def test_too_few_frames_is_a_clear_error():
    with pytest.raises(UserError, match="5 frames are too few for 16 Gaussians"):
        train_gmm(np.ones((5, 2)), GmmSettings(), np.random.default_rng(0))
