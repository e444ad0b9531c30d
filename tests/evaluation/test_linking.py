import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from twosec.errors import UserError
from twosec.evaluation.linking import PairScorer, Tree, cluster_recordings, score_all_pairs


def link(scores, threshold=0.0, calls=None):
    return cluster_recordings(scores, threshold, calls).labels


def pair_scores(speakers, rng, separation=6.0):
    same = speakers[:, None] == speakers
    return np.where(same, separation, -separation) + rng.normal(size=same.shape)


@pytest.mark.parametrize("speakers", [[0], [0, 0], [0, 1], [0] * 7, range(7), [0, 1, 0, 2, 1, 0, 3]])
def test_any_number_of_speakers_is_found(speakers):
    speakers = np.array(speakers)
    assert link(pair_scores(speakers, np.random.default_rng(0))).tolist() == speakers.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_scikit_learn_in_any_order(seed):
    rng = np.random.default_rng(seed)
    scores = pair_scores(rng.integers(8, size=30), rng, separation=0.7)
    peer = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=99.8)
    assert adjusted_rand_score(peer.fit_predict(100 - (scores + scores.T) / 2), link(scores, 0.2)) == 1
    order = rng.permutation(30)
    assert adjusted_rand_score(link(scores)[order], link(scores[order][:, order])) == 1


def test_two_sides_of_a_call_never_share_a_cluster():
    calls = [f"call{3 if place == 11 else place}" for place in range(20)]
    clusters = link(pair_scores(np.zeros(20), np.random.default_rng(0)), -1e9, calls)
    assert clusters[3] != clusters[11] and clusters.max() == 1


@pytest.mark.parametrize("scores", [np.empty((0, 0)), np.zeros((2, 3)), np.full((2, 2), np.nan)])
def test_bad_scores_are_refused(scores):
    with pytest.raises(UserError):
        Tree.grow(scores)


def test_scores_with_no_scale_are_cut_where_the_clusters_are_clearest():
    speakers = np.array([0, 1, 0, 2, 1, 2, 3, 3, 0])
    scores = 0.01 * pair_scores(speakers, np.random.default_rng(0)) + 5
    tree = Tree.grow(scores)
    assert link(scores, Tree.clearest_cut).tolist() == speakers.tolist()
    assert np.count_nonzero(np.diff(speakers[tree.order()])) == 3
    pair = Tree.grow(scores[:2, :2])
    assert pair.clusters(pair.clearest_cut(scores[:2, :2])).tolist() == [0, 1]


def test_a_pair_gets_the_mean_of_both_directions_from_the_first_scorer_that_has_both():
    wide, narrow = np.random.default_rng(0).normal(size=(2, 40, 40))
    is_wide = np.arange(40) % 3 > 0
    scorers = [
        PairScorer(rows.tolist(), table[rows], lambda models, tests: models[:, tests])
        for table, rows in ((wide, np.flatnonzero(is_wide)), (narrow, np.arange(40)))
    ]
    expected = np.where(is_wide[:, None] & is_wide, wide + wide.T, narrow + narrow.T) / 2
    np.testing.assert_allclose(score_all_pairs(scorers, iter(range(40)), 40), expected)
