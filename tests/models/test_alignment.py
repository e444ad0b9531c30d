"""DTW and the left-to-right HMM, against their definitions and their peers."""

import importlib
import itertools

import numpy as np
import pytest
from conftest import require
from drawn import as_background, draw, random_gmm
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from scipy.stats import norm

from twosec.arrays import stack_padded
from twosec.errors import UnusableAudio
from twosec.models.backends.base import find_backend
from twosec.models.backends.hmm import Hmm, HmmSettings
from twosec.models.dtw import BLOCK_FRAMES, dtw_distances, unordered_distances
from twosec.models.gmm import Gmm
from twosec.models.hmm import LeftToRightHmm
from twosec.models.passphrase import LONGEST_TAKE_FRAMES

LENGTHS = st.lists(st.integers(1, 9), min_size=1, max_size=3)


def peer(name):
    require(importlib.util.find_spec(name.partition(".")[0]), "needs the peers extra")
    return importlib.import_module(name)


def sequences(lengths, rng, dim=5):
    return [rng.normal(size=(length, dim)).astype(np.float32) for length in lengths]


def random_hmm(rng, states, components=3, dim=4):
    return LeftToRightHmm(
        rng.uniform(0.3, 0.95, states),
        rng.dirichlet(np.ones(components), states),
        rng.normal(5, 1, (states, components, dim)),
        rng.uniform(0.5, 2, (components, dim)),
    )


def naive_dtw(template, test):
    distances = cdist(template, test)
    costs = np.full(np.add(distances.shape, 1), np.inf)
    costs[0, 0] = -distances[0, 0]  # the first pair of frames counts once
    for (i, j), distance in np.ndenumerate(distances):
        costs[i + 1, j + 1] = distance + min(costs[i, j] + distance, costs[i, j + 1], costs[i + 1, j])
    return costs[-1, -1] / (len(template) + len(test) - 1)


@given(LENGTHS, LENGTHS, st.integers(0, 99))
def test_dtw_follows_the_recurrence(template_lengths, test_lengths, seed):
    rng = np.random.default_rng(seed)
    templates, tests = sequences(template_lengths, rng), sequences(test_lengths, rng)
    expected = [[naive_dtw(template, test) for test in tests] for template in templates]
    np.testing.assert_allclose(dtw_distances(templates, tests), expected, rtol=1e-4)


def test_dtw_equals_librosas_across_blocks():
    sequence, rng = peer("librosa.sequence"), np.random.default_rng(0)
    templates, tests = sequences([1, 40, 130], rng), sequences([90, 1, 2 * BLOCK_FRAMES + 7, 33], rng)
    expected = [
        [
            sequence.dtw(a.T, b.T, weights_mul=np.array([2, 1, 1]), backtrack=False)[-1, -1]
            / (len(a) + len(b) - 1)
            for b in tests
        ]
        for a in templates
    ]
    np.testing.assert_allclose(dtw_distances(templates, tests), expected, rtol=1e-5)


def test_unordered_distance_is_to_each_frames_nearest():
    rng = np.random.default_rng(0)
    (template,), tests = sequences([17], rng), sequences([5, BLOCK_FRAMES + 9, 1], rng)
    grids = [cdist(template, test) for test in tests]
    expected = [np.append(grid.min(axis=0), grid.min(axis=1)).mean() for grid in grids]
    np.testing.assert_allclose(unordered_distances([template], tests)[0], expected, rtol=1e-4)


@given(st.integers(1, 4), st.integers(0, 4), st.integers(0, 99))
def test_viterbi_finds_the_best_of_all_paths(states, spare_frames, seed):
    rng = np.random.default_rng(seed)
    hmm, frames = random_hmm(rng, states), rng.normal(5, 1.5, (states + spare_frames, 4))
    densities = norm.logpdf(frames[:, None, None], hmm.means, np.sqrt(hmm.variances)).sum(axis=3)
    emissions, stay = logsumexp(densities, axis=2, b=hmm.weights), np.append(hmm.stay[:-1], 1)

    def log_likelihood(path):
        steps = np.where(np.diff(path), 1 - stay[path[:-1]], stay[path[:-1]])
        return emissions[np.arange(len(path)), path].sum() + np.log(steps).sum()

    entries = itertools.combinations(range(1, len(frames)), states - 1)
    best = max(log_likelihood(np.searchsorted(firsts, range(len(frames)), "right")) for firsts in entries)
    [(found, path)] = hmm.align([frames])
    assert (found, log_likelihood(path)) == pytest.approx((best, best), abs=2e-3)
    assert (path[0], path[-1]) == (0, states - 1)


@pytest.mark.parametrize("states", [2, 12, 40])
def test_likelihoods_and_paths_equal_hmmlearns(states):
    hmm = random_hmm(np.random.default_rng(states), states, components=8)
    other = peer("hmmlearn.hmm").GMMHMM(states, n_mix=8, covariance_type="diag")
    other.startprob_, other.weights_, other.means_ = np.eye(states)[0], hmm.weights, hmm.means
    other.transmat_ = np.diag([*hmm.stay[:-1], 1]) + np.diag(1 - hmm.stay[:-1], 1)
    other.covars_ = np.tile(hmm.variances, (states, 1, 1))
    # hmmlearn's paths may end anywhere, so the takes are long enough to end in the last state by themselves.
    takes = [other.sample(12 * states + 40, random_state=seed)[0] for seed in range(3)]
    for frames, (log_likelihood, path) in zip(takes, hmm.align(takes), strict=True):
        expected, expected_path = other.decode(frames, algorithm="viterbi")
        assert path.tolist() == expected_path.tolist()
        assert log_likelihood == pytest.approx(expected, rel=1e-5)
        np.testing.assert_allclose(hmm.emissions(frames), other._compute_log_likelihood(frames), atol=1e-3)


def test_adaptation_recovers_each_states_sound_and_length():
    rng, means = np.random.default_rng(0), np.array([[-6.0, 0], [0, 6], [6, 0]])
    ubm, spoken = Gmm(np.full(3, 1 / 3), means, np.ones((3, 2))), np.repeat([2, 0, 1], [10, 35, 15])
    offsets = np.array([[0.5, -0.5], [0, 0.8], [-0.7, 0]])
    backend = Hmm(HmmSettings(frames_per_state=20), ubm)
    hmm = backend.hmm_of(backend.enroll([rng.normal((means + offsets)[spoken]) for _ in range(40)]))
    assert hmm.weights.argmax(axis=1).tolist() == [2, 0, 1]
    assert 1 / (1 - hmm.stay) == pytest.approx([10, 35, 15], rel=0.1)
    np.testing.assert_allclose(hmm.means[range(3), [2, 0, 1]], (means + offsets)[[2, 0, 1]], atol=0.15)


@pytest.fixture(params=[("dtw", {}), ("dtw", {"order-only": True}), ("hmm", {"ubm.num-gauss": 4})], ids=str)
def backend(request):
    rng, kind = np.random.default_rng(0), find_backend(request.param[0])
    background = as_background([[draw(random_gmm(rng, dim=5, spread=1), 200, rng)] for _ in range(6)])
    return kind.train(kind.default_settings().with_values(request.param[1]), background)


def said(sounds, rng):
    frames = sounds.repeat(rng.integers(4, 12, len(sounds)), axis=0)
    return rng.normal(frames, 0.3).astype(np.float32)


def test_the_same_sounds_in_another_order_score_lower(backend):
    rng = np.random.default_rng(1)
    sounds = rng.normal(0, 1.5, (6, 5))
    model = backend.enroll([said(sounds, rng) for _ in range(3)])
    tests = [said(order, rng) for order in (sounds, sounds[::-1]) for _ in range(5)]
    right, wrong = backend.score(model[None], backend.prepare(tests)).reshape(2, -1)
    assert right.min() > wrong.max()


def test_a_score_depends_on_its_pair_alone_whatever_their_sizes(backend):
    rng = np.random.default_rng(2)
    models = [backend.enroll(sequences(lengths, rng)) for lengths in ([1], [60, 3, 45, 50], [20])]
    tests = backend.prepare(sequences([1, 70, 4], rng))
    together = backend.score(stack_padded(models), tests)
    alone = [[backend.score(model[None], [test]).item() for test in tests] for model in models]
    assert len({*map(len, models)}) == 3 and np.isfinite(together).all()
    np.testing.assert_allclose(together, alone, atol=1e-4)


def test_a_speech_is_no_passphrase(backend):
    with pytest.raises(UnusableAudio, match="give each take its own recording"):
        backend.enroll([np.ones((LONGEST_TAKE_FRAMES + 1, 5), np.float32)])
