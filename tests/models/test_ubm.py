import itertools
from dataclasses import replace

import numpy as np
import pytest
from drawn import as_background, draw, in_sklearn, random_gmm, shifted
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError
from twosec.models.gmm import Gmm
from twosec.models.gmm.ubm import UbmSettings, map_offsets, remove_offsets, split, statistics, train_ubm


def speakers_of(gmm, rng, count=30):
    return [[draw(gmm, 300, rng) for _ in range(3)] for _ in range(count)]


def assert_same_mixture(gmm, truth):
    order = np.linalg.norm(truth.means[:, None] - gmm.means, axis=2).argmin(axis=1)
    np.testing.assert_allclose(gmm.weights[order], truth.weights, atol=0.02)
    np.testing.assert_allclose(gmm.means[order], truth.means, atol=0.15)
    np.testing.assert_allclose(gmm.variances[order], truth.variances, rtol=0.15)


def test_known_parameters_are_recovered():
    rng = np.random.default_rng(3)
    truth = random_gmm(rng, 4, 3, spread=4)
    assert_same_mixture(train_ubm(as_background(speakers_of(truth, rng), 3), UbmSettings(4, 20)), truth)


def test_likelihood_never_falls():
    rng = np.random.default_rng(1)
    speakers = speakers_of(random_gmm(rng, 20, spread=2), rng, 10)
    frames, background = np.concatenate([*itertools.chain(*speakers)]), as_background(speakers, 2)
    history = [
        train_ubm(background, UbmSettings(12, passes, subsample=1)).log_likelihoods(frames).mean()
        for passes in range(7)
    ]
    assert all(after > before for before, after in itertools.pairwise(history))


def test_balancing_gives_a_rare_sex_half_of_the_mixture():
    rng = np.random.default_rng(2)
    female, male = random_gmm(rng, 2, spread=6), random_gmm(rng, 2, spread=6)
    background = as_background([[draw(female, 4000, rng)], [draw(male, 40000, rng)]])
    both = Gmm(
        *(
            np.concatenate([getattr(female, name), getattr(male, name)])
            for name in ("weights", "means", "variances")
        )
    )
    settings = UbmSettings(4, balance_sexes=True)
    assert_same_mixture(train_ubm(background, settings), replace(both, weights=both.weights / 2))
    with pytest.raises(UserError, match="both sexes"):
        train_ubm(background.where(without_persons=("s0",)), settings)


@given(st.integers(0, 10**6), st.integers(1, 40), st.lists(st.integers(1, 900), min_size=1, max_size=4))
def test_statistics_agree_with_scikit_learns_posteriors(seed, size, lengths):
    rng = np.random.default_rng(seed)
    ubm = random_gmm(rng, size, spread=1)
    sessions = [draw(random_gmm(rng, spread=1), length, rng) for length in lengths]
    for stats, frames in zip(statistics(sessions, ubm), sessions, strict=True):
        posteriors = in_sklearn(ubm).predict_proba(frames.astype(np.float64))
        white = (frames[:, None] - ubm.means) / np.sqrt(ubm.variances)
        np.testing.assert_allclose(stats[:, 0], posteriors.sum(axis=0), atol=1e-2)
        np.testing.assert_allclose(stats[:, 1:], np.einsum("tc,tcd->cd", posteriors, white), atol=2e-2)


def test_map_recovers_a_speakers_means():
    rng = np.random.default_rng(4)
    ubm, offsets = random_gmm(rng, 6, 8, spread=5), rng.normal(0, 0.5, (6, 8))
    stats = statistics([draw(shifted(ubm, offsets), 40000, rng)], ubm)[0]
    np.testing.assert_allclose(map_offsets(stats, 16), offsets, atol=0.07)
    np.testing.assert_allclose(map_offsets(remove_offsets(stats, offsets), 16), 0, atol=0.07)


def test_map_is_reynolds_interpolation_and_raises_the_likelihood():
    rng = np.random.default_rng(5)
    ubm = random_gmm(rng, 6, spread=1)
    frames = draw(shifted(ubm, rng.normal(0, 0.5, (6, 4))), 60, rng)
    stats, posteriors = statistics([frames], ubm)[0], in_sklearn(ubm).predict_proba(frames)
    counts = split(stats)[0]
    share = counts / (counts + 16)
    adapted = shifted(ubm, map_offsets(stats, 16))
    np.testing.assert_allclose(
        adapted.means, share * (posteriors.T @ frames) / counts + (1 - share) * ubm.means, atol=1e-4
    )
    log_prior = -16 / 2 * np.sum(map_offsets(stats, 16) ** 2)
    assert adapted.log_likelihoods(frames).sum() + log_prior > ubm.log_likelihoods(frames).sum()
