import itertools
import subprocess

import numpy as np
import pytest
from drawn import as_background
from scipy.linalg import subspace_angles
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from twosec.errors import UserError
from twosec.models.subspace.plda import Plda, diagonalise, gather_scatter, train_plda
from twosec.models.subspace.vector_scoring import VectorScorer, VectorSettings

DIM = 5
MEAN = np.arange(DIM, dtype=np.float64)


def random_covariance(rng):
    root = rng.normal(size=(DIM, 2 * DIM))
    return root @ root.T / (2 * DIM)


def draw_speakers(between, within, counts, rng):
    """For each speaker [count, 1, DIM]: sessions of one vector."""
    centres = rng.multivariate_normal(MEAN, between, len(counts)).repeat(counts, axis=0)
    vectors = centres + rng.multivariate_normal(np.zeros(DIM), within, len(centres))
    return np.split(vectors[:, None], np.cumsum(counts)[:-1])


def scatter_of(speakers, shards=1):
    return as_background(speakers, shards).total(gather_scatter, dim=DIM)


def covariances_of(plda):
    back = np.linalg.inv(plda.transform)
    return back.T @ np.diag(plda.between) @ back, back.T @ back


def log_likelihood(vectors, plda):
    """Of one speaker's vectors, as one long Gaussian vector."""
    (between, within), count = covariances_of(plda), len(vectors)
    covariance = np.kron(np.ones((count, count)), between) + np.kron(np.eye(count), within)
    return multivariate_normal(np.tile(plda.mean, count), covariance).logpdf(vectors.ravel())


def test_plda_recovers_known_covariances():
    rng = np.random.default_rng(0)
    between, within = random_covariance(rng), random_covariance(rng)
    scatter = scatter_of(draw_speakers(between, within, rng.integers(1, 5, 6000), rng), shards=3)
    plda = train_plda(scatter, 10)
    np.testing.assert_allclose(plda.mean, MEAN, atol=0.05)
    np.testing.assert_allclose(covariances_of(plda), (between, within), atol=0.08)
    assert np.abs(covariances_of(train_plda(scatter, 0))[1] - within).max() > 0.3


def test_plda_likelihood_never_falls():
    rng = np.random.default_rng(1)
    speakers = draw_speakers(random_covariance(rng), random_covariance(rng), rng.integers(1, 6, 30), rng)
    models = (train_plda(scatter_of(speakers), passes) for passes in range(8))
    history = [sum(log_likelihood(vectors, plda) for vectors in speakers) for plda in models]
    assert all(after > before for before, after in itertools.pairwise(history))


def test_a_plda_score_is_the_ratio_of_joint_likelihoods():
    rng = np.random.default_rng(2)
    between, within = random_covariance(rng), random_covariance(rng)
    plda = Plda(MEAN, *diagonalise(between, within))
    enrolled, tests = draw_speakers(between, within, [1, 2, 7], rng), rng.normal(MEAN, 1, (4, 1, 1, DIM))
    expected = [
        [
            log_likelihood(np.vstack([vectors, test]), plda)
            - log_likelihood(vectors, plda)
            - log_likelihood(test, plda)
            for test in tests
        ]
        for vectors in enrolled
    ]
    scatter = scatter_of(enrolled)
    np.testing.assert_allclose(plda.score(scatter.means, scatter.counts, tests[:, 0, 0]), expected, rtol=1e-8)


def test_plda_training_and_scores_agree_with_kaldi(kaldi, tmp_path):
    rng = np.random.default_rng(3)
    # Equal counts, as Kaldi's mean counts each speaker once and ours each vector.
    speakers = draw_speakers(random_covariance(rng), random_covariance(rng), [4] * 100, rng)
    models, tests = rng.normal(MEAN, 1, (2, 3, DIM))
    counts = np.array([[1], [3], [20]])
    vectors = {"train": np.vstack(speakers)[:, 0], "models": models, "tests": tests}
    files = {
        name: [f"{n} [ {' '.join(map(str, row))} ]" for n, row in enumerate(rows)]
        for name, rows in vectors.items()
    }
    files["spk2utt"] = [f"s{n} {' '.join(map(str, range(4 * n, 4 * n + 4)))}" for n in range(100)]
    files["counts"] = [f"{n} {count}" for n, (count,) in enumerate(counts)]
    files["trials"] = [f"{model} {test}" for model in range(3) for test in range(3)]
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    for program, *arguments in map(
        str.split,
        (
            "ivector-compute-plda --num-em-iters=200 ark:spk2utt ark:train plda",
            "ivector-plda-scoring --num-utts=ark:counts plda ark:models ark:tests trials out",
        ),
    ):
        subprocess.run([kaldi / program, *arguments], cwd=tmp_path, check=True)
    plda = train_plda(scatter_of(speakers), 200)
    ours = plda.score(plda.at_expected_length(models, counts), counts, plda.at_expected_length(tests, 1))
    np.testing.assert_allclose(ours.ravel(), np.loadtxt(tmp_path / "out")[:, 2], atol=1e-3)


def test_lda_finds_scikit_learns_directions_and_the_true_ones():
    rng = np.random.default_rng(4)
    voices, within, counts = rng.normal(size=(DIM, 2)), random_covariance(rng), rng.integers(5, 30, 300)
    speakers = draw_speakers(voices @ voices.T, within, counts, rng)
    projection = VectorScorer.train(VectorSettings(lda_dim=2), as_background(speakers, 2)).projection
    peer = LinearDiscriminantAnalysis(solver="eigen")
    theirs = peer.fit(np.vstack(speakers)[:, 0], np.repeat(range(300), counts)).scalings_[:, :2]
    np.testing.assert_allclose(np.abs(projection), np.abs(theirs / np.linalg.norm(theirs, axis=0)), atol=1e-6)
    assert subspace_angles(projection, np.linalg.solve(within, voices)).max() < 0.1


@pytest.mark.parametrize("lda_dim", [0, 3])
def test_wccn_whitens_the_true_covariance_within_speakers(lda_dim):
    rng = np.random.default_rng(5)
    within = random_covariance(rng)
    speakers = as_background(draw_speakers(random_covariance(rng), within, [60] * 200, rng))
    projection = VectorScorer.train(VectorSettings(lda_dim, wccn=True), speakers).projection
    np.testing.assert_allclose(projection.T @ within @ projection, np.eye(lda_dim or DIM), atol=0.07)


def test_fewer_vectors_than_dimensions_still_score():
    rng = np.random.default_rng(6)
    speakers = rng.normal(size=(3, 1, 1, 40)) + rng.normal(0, 0.1, (3, 2, 1, 40))
    scorer = VectorScorer.train(VectorSettings(30, wccn=True, scoring="plda"), as_background(speakers))
    scores = scorer.score(np.stack([scorer.enroll(vectors[0]) for vectors in speakers]), speakers[:, 1, 0])
    assert scores.argmax(axis=0).tolist() == [0, 1, 2]


def test_one_vector_a_speaker_is_a_clear_error():
    with pytest.raises(UserError, match="some with several utterances"):
        train_plda(scatter_of(np.random.default_rng(7).normal(size=(9, 1, 1, DIM))), 1)
