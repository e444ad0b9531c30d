import itertools
import subprocess

import numpy as np
import pytest
from drawn import as_background, random_gmm, statistics_with_offsets
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.decomposition import FactorAnalysis, TruncatedSVD

from twosec.io.formats.kaldi_ark import read_ark, write_ark
from twosec.models.gmm.ubm import map_offsets, statistics
from twosec.models.subspace import (
    LIGHT_RELEVANCE,
    Subspace,
    accumulate_subspace,
    each_session,
    each_speaker,
    maximise_subspace,
    principal_subspace,
    train_subspace,
    within_speakers,
)

SIZE, DIM = 8, 5
WEIGHTS = np.full(SIZE, 1 / SIZE)


def random_space(rng, rank, scale=0.5, size=SIZE, dim=DIM):
    return Subspace(rng.normal(0, scale, (size, dim, rank)).astype(np.float32))


def drawn_offsets(space, count, rng):
    return space.offsets(rng.standard_normal((count, space.rank)))


def covariance_error(space, truth):
    """Loadings are known only up to a rotation, which their covariance doesn't see."""
    found, true = space.basis @ space.basis.T, truth.basis @ truth.basis.T
    return np.linalg.norm(found - true) / np.linalg.norm(true)


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_factors_and_likelihood_are_those_of_the_joint_gaussian(seed, rank):
    rng = np.random.default_rng(seed)
    space = random_space(rng, rank, scale=0.2)
    stats = statistics_with_offsets(drawn_offsets(space, 1, rng), rng)
    counts = np.repeat(stats[0, :, 0], DIM).astype(np.float64)
    means, basis = stats[0, :, 1:].ravel() / counts, space.basis.astype(np.float64)
    noise = np.diag(1 / counts)
    total = basis @ basis.T + noise
    np.testing.assert_allclose(space.factors(stats)[0], basis.T @ np.linalg.solve(total, means), atol=1e-4)
    gain = multivariate_normal(cov=total).logpdf(means) - multivariate_normal(cov=noise).logpdf(means)
    sums = as_background([stats]).total(accumulate_subspace, subspace=space, view=each_session)
    assert sums.log_likelihood == pytest.approx(gain, rel=1e-4, abs=1e-3)


def test_total_variability_is_recovered():
    rng = np.random.default_rng(0)
    truth = random_space(rng, 4)
    stats = as_background(statistics_with_offsets(drawn_offsets(truth, 3000, rng), rng, frames=3)[:, None])
    assert covariance_error(train_subspace(stats, WEIGHTS, each_session, 4, passes=0), truth) > 0.3
    assert covariance_error(train_subspace(stats, WEIGHTS, each_session, 4, passes=4), truth) < 0.08


def test_eigenvoices_and_eigenchannels_are_told_apart():
    rng = np.random.default_rng(1)
    voices, channels, speakers, sessions = random_space(rng, 3), random_space(rng, 2, 0.3), 400, 16
    offsets = drawn_offsets(voices, speakers, rng).repeat(sessions, axis=0)
    offsets += drawn_offsets(channels, speakers * sessions, rng)
    stats = as_background(np.split(statistics_with_offsets(offsets, rng), speakers))
    assert covariance_error(train_subspace(stats, WEIGHTS, each_speaker, 3, passes=3), voices) < 0.15
    assert covariance_error(train_subspace(stats, WEIGHTS, within_speakers, 2, passes=3), channels) < 0.15


@pytest.mark.parametrize("view", [each_session, each_speaker, within_speakers])
@pytest.mark.parametrize("rank", [3, 20])
def test_likelihood_never_falls(view, rank):
    rng = np.random.default_rng(2)
    offsets = drawn_offsets(random_space(rng, 6), 150, rng)
    stats = as_background(np.split(statistics_with_offsets(offsets, rng, frames=3), 50))
    space, history = random_space(rng, rank), []
    for _ in range(12):
        sums = stats.total(accumulate_subspace, subspace=space, view=view)
        history.append(sums.log_likelihood)
        space = maximise_subspace(sums, space)
    assert all(after > before - 1e-5 * abs(before) for before, after in itertools.pairwise(history))
    assert history[-1] > history[0] + 100


def test_with_one_frame_a_gaussian_it_is_scikit_learns_factor_analysis():
    rng = np.random.default_rng(3)
    vectors = drawn_offsets(random_space(rng, 3), 4000, rng) + rng.standard_normal((4000, SIZE, DIM))
    vectors -= vectors.mean(axis=0)
    stats = as_background(np.insert(vectors, 0, 1, axis=2).astype(np.float32)[:, None])
    peer = FactorAnalysis(3, svd_method="lapack").fit(vectors.reshape(4000, -1))
    theirs = Subspace(peer.components_.T.reshape(SIZE, DIM, 3))
    assert covariance_error(train_subspace(stats, WEIGHTS, each_session, 3, passes=3), theirs) < 0.01


def test_the_start_is_scikit_learns_principal_components():
    rng = np.random.default_rng(4)
    stats = statistics_with_offsets(drawn_offsets(random_space(rng, 4), 300, rng), rng)
    weights = rng.dirichlet(np.full(SIZE, 20))
    scales = np.sqrt(weights)[:, None]
    peer = TruncatedSVD(4, algorithm="arpack").fit(
        (map_offsets(stats, LIGHT_RELEVANCE) * scales).reshape(300, -1)
    )
    loadings = (peer.components_.T * peer.singular_values_).reshape(SIZE, DIM, 4) / np.sqrt(300)
    ours = principal_subspace(as_background(stats[:, None]), weights, each_session, 4)
    assert covariance_error(ours, Subspace(loadings / scales[..., None])) < 1e-3


@pytest.mark.parametrize("passes", [0, 3])
def test_too_little_data_and_unseen_gaussians_give_finite_loadings(passes):
    rng = np.random.default_rng(5)
    stats = statistics_with_offsets(drawn_offsets(random_space(rng, 4), 3, rng), rng)
    stats[:, 0] = 0
    lone_sessions = as_background(stats[:, None])
    space = train_subspace(lone_sessions, WEIGHTS, each_session, 20, passes)
    assert np.linalg.matrix_rank(space.basis) == 3
    assert not space.loadings[0].any()
    assert not train_subspace(lone_sessions, WEIGHTS, within_speakers, 20, passes).loadings.any()
    np.testing.assert_array_equal(
        train_subspace(lone_sessions, WEIGHTS, each_session, 0, passes).removed_from(stats, 4), stats
    )


def test_ivectors_agree_with_kaldi(kaldi, tmp_path):
    rng = np.random.default_rng(6)
    ubm, space = random_gmm(rng, SIZE, DIM, spread=1), random_space(rng, 20, 0.2)
    utterances = {
        f"u{n}": rng.normal(0, 1.5, (count, DIM)).astype(np.float32) for n, count in enumerate((1, 30, 300))
    }

    def text(rows):
        return "[\n" + "\n".join(" ".join(map(str, row)) for row in rows) + " ]"

    # Kaldi keeps the UBM's means in a first factor, whose prior mean is so large that it hardly varies.
    offset = 1e5
    loadings = np.dstack([ubm.means / offset, space.loadings * np.sqrt(ubm.variances)[..., None]])
    triangles = (
        [row[: n + 1] for n, row in enumerate(np.diag(1 / variances))] for variances in ubm.variances
    )
    (tmp_path / "ie").write_text(
        f"<IvectorExtractor> <w> [ ] <w_vec> {text([ubm.weights]).replace(chr(10), ' ')} "
        f"<M> {SIZE} {' '.join(map(text, loadings))} <SigmaInv> {' '.join(map(text, triangles))} "
        f"<IvectorOffset> {offset} </IvectorExtractor>\n"
    )
    write_ark(tmp_path / "feats", utterances.items())
    with (tmp_path / "post").open("w") as file:
        for key, frames in utterances.items():
            rows = (" ".join(f"{n} {share}" for n, share in enumerate(row)) for row in ubm.posteriors(frames))
            print(key, *(f"[ {row} ]" for row in rows), file=file)
    subprocess.run(
        [kaldi / "ivector-extract", "ie", "ark:feats", "ark:post", "ark:out"], cwd=tmp_path, check=True
    )
    theirs = np.vstack([vector for _, vector in read_ark(tmp_path / "out")])[:, 1:]
    np.testing.assert_allclose(space.factors(statistics([*utterances.values()], ubm)), theirs, atol=1e-3)
