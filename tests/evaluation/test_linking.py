import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from twosec.errors import UserError
from twosec.evaluation.linking import Tree, link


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


def test_pairs_marked_apart_never_share_a_cluster():
    apart = np.zeros((20, 20), bool)
    apart[3, 11] = True
    clusters = link(pair_scores(np.zeros(20), np.random.default_rng(0)), -1e9, apart)
    assert clusters[3] != clusters[11] and clusters.max() == 1


@pytest.mark.parametrize("scores", [np.empty((0, 0)), np.zeros((2, 3)), np.full((2, 2), np.nan)])
def test_bad_scores_are_refused(scores):
    with pytest.raises(UserError):
        Tree.grow(scores)


def test_scores_with_no_scale_are_cut_where_the_clusters_are_clearest():
    speakers = np.array([0, 1, 0, 2, 1, 2, 3, 3, 0])
    scores = 0.01 * pair_scores(speakers, np.random.default_rng(0)) + 5
    tree = Tree.grow(scores)
    assert tree.clusters(tree.clearest_cut(scores)).tolist() == speakers.tolist()
    assert np.count_nonzero(np.diff(speakers[tree.order()])) == 3
    pair = Tree.grow(scores[:2, :2])
    assert pair.clusters(pair.clearest_cut(scores[:2, :2])).tolist() == [0, 1]
