from dataclasses import replace

import numpy as np
import pytest
from drawn import as_background, draw, in_sklearn, random_gmm, shifted
from scipy.linalg import subspace_angles
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.svm import SVC

from twosec.errors import UnusableAudio
from twosec.evaluation.detection import eer
from twosec.jobs.pool import Jobs
from twosec.models.backends.base import find_backend
from twosec.models.backends.gmm_ubm import GmmUbm, GmmUbmSettings
from twosec.models.backends.jfa import Jfa, JfaSettings
from twosec.models.backends.supervector import damping_of
from twosec.models.gmm import Gmm
from twosec.models.subspace import Subspace
from twosec.system.stored_background import StoredBackground, write_shard

SIZE, DIM = 4, 6
SMALL = {"ubm.num-gauss": SIZE}
BACKENDS = {
    "gmm": ("gmm", {"num-gauss": SIZE}),
    "vq": ("vq", {"codebook-size": SIZE}),
    "gmm-ubm": ("gmm-ubm", SMALL),
    "gmm-svm": ("gmm-svm", SMALL | {"impostors": 100}),
    "nap": ("gmm-svm", SMALL | {"impostors": 100, "compensation": "nap", "channel-rank": 2}),
    "svm-fa": ("gmm-svm", SMALL | {"impostors": 100, "compensation": "fa", "channel-rank": 2}),
    "fa": ("jfa", SMALL | {"voice-rank": 0, "channel-rank": 2}),
    "jfa": ("jfa", SMALL | {"voice-rank": 8, "channel-rank": 2}),
    "cosine": ("ivector", SMALL | {"ivector-dim": 10}),
    "wccn": ("ivector", SMALL | {"ivector-dim": 10, "wccn": True}),
    "lda": ("ivector", SMALL | {"ivector-dim": 10, "lda-dim": 8}),
    "plda": ("ivector", SMALL | {"ivector-dim": 10, "scoring": "plda"}),
}


class World:
    """Speech as joint factor analysis has it: eight voice factors, and two stronger channel factors."""

    def __init__(self, channel_spread=0.3, frames=160):
        rng = np.random.default_rng(0)
        corners = 8 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]]).repeat(DIM // 2, axis=1)
        self.ubm = Gmm(np.full(SIZE, 1 / SIZE), corners, np.ones((SIZE, DIM)))
        self.voices = Subspace(rng.normal(0, 0.1, (SIZE, DIM, 8)))
        self.channels = Subspace(rng.normal(0, channel_spread, (SIZE, DIM, 2)))
        self.background = [self.speaker(rng, 5, frames)[1] for _ in range(50)]
        self.speakers = [self.speaker(rng, 5, frames)[1] for _ in range(20)]

    def speaker(self, rng, sessions, frames=160):
        voice = self.voices.loadings @ rng.normal(size=8)
        offsets = voice + self.channels.offsets(rng.normal(size=(sessions, 2)))
        return voice, [draw(shifted(self.ubm, offset), frames, rng) for offset in offsets]

    def scores(self, backend):
        models = np.stack([backend.enroll(sessions[:2]) for sessions in self.speakers], dtype=np.float32)
        tests = [test for sessions in self.speakers for test in sessions[2:]]
        return backend.score(models, list(backend.prepare(tests)))

    def eer(self, backend):
        scores = self.scores(backend)
        return eer(scores - scores.mean(axis=0), np.eye(20, dtype=bool).repeat(3, axis=1))


def train(name, background):
    kind, values = BACKENDS[name]
    backend = find_backend(kind)
    return backend.train(backend.default_settings().with_values(values), background)


@pytest.fixture(scope="module")
def world():
    return World()


@pytest.fixture(scope="module")
def trained(world):
    return {name: train(name, as_background(world.background)) for name in BACKENDS}


@pytest.mark.parametrize("name", BACKENDS)
def test_a_score_depends_on_its_pair_alone(world, trained, name):
    backend, scores = trained[name], world.scores(trained[name])
    model = backend.enroll(world.speakers[7][:2]).astype(np.float32)
    alone = backend.score(model[None], list(backend.prepare([world.speakers[11][3]])))
    assert alone.item() == pytest.approx(scores[7, 3 * 11 + 1], abs=1e-3 * float(scores.std()))


@pytest.fixture(scope="module")
def steady_world():
    """With faint channels, even a back end that can't remove them must tell the voices apart."""
    return World(channel_spread=0.02, frames=400)


@pytest.mark.parametrize("name", BACKENDS)
def test_every_back_end_tells_voices_apart(steady_world, name):
    """A GMM with no UBM, and linear scoring with no normalisation, are the weakest. Chance is 0.5."""
    assert steady_world.eer(train(name, as_background(steady_world.background))) < (
        0.14 if name in ("gmm", "fa", "jfa") else 0.07
    )


@pytest.mark.parametrize("name", ["vq", "nap", "jfa", "plda"])
def test_scores_do_not_depend_on_the_number_of_jobs(world, trained, name, tmp_path):
    by_shard = enumerate(as_background(world.background, 3).shards)
    shards = [write_shard(tmp_path / f"{number}.npy", sessions) for number, sessions in by_shard]
    expected = world.scores(trained[name])
    scores = world.scores(train(name, StoredBackground(shards, jobs=Jobs(2))))
    np.testing.assert_allclose(scores, expected, atol=1e-2 * expected.std())


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        *((name, "gmm-svm") for name in ("nap", "svm-fa")),
        *((name, "gmm-ubm") for name in ("fa", "jfa")),
        ("wccn", "cosine"),
    ],
)
def test_channel_compensation_halves_the_errors(world, trained, name, plain):
    assert world.eer(trained[name]) < world.eer(trained[plain]) / 2


def test_plda_beats_the_plain_cosine(world, trained):
    assert world.eer(trained["plda"]) < world.eer(trained["cosine"])


@pytest.mark.parametrize("name", ["nap", "svm-fa", "jfa"])
def test_the_true_channels_are_found(world, trained, name):
    backend = trained[name]
    order = np.linalg.norm(world.ubm.means[:, None] - backend.ubm.means, axis=2).argmin(axis=1)
    found = Subspace((backend.channels.loadings * np.sqrt(backend.ubm.variances)[..., None])[order])
    assert subspace_angles(found.basis, world.channels.basis).max() < 0.2


def test_nap_leaves_nothing_along_its_directions(world, trained):
    backend = trained["nap"]
    directions = (backend.channels.loadings * np.sqrt(backend.ubm.weights)[:, None, None]).reshape(-1, 2)
    np.testing.assert_allclose(np.vstack(backend.prepare(world.speakers[0])) @ directions, 0, atol=1e-5)


def test_an_svm_model_gives_scikit_learns_decision_values(world, trained):
    backend, (*sessions, test) = trained["gmm-svm"], world.speakers[0]
    vectors = np.vstack([*backend.prepare(sessions), backend.impostors])
    peer = SVC(kernel="linear", class_weight="balanced", tol=1e-5).fit(vectors, np.arange(len(vectors)) < 4)
    prepared = list(backend.prepare([test]))
    score = backend.score(backend.enroll(sessions)[None], prepared)
    assert score.item() == pytest.approx(peer.decision_function(prepared[0]).item(), abs=1e-3)


def test_jfa_enrols_the_voice_without_the_channel(world):
    spaces = (Subspace(space.loadings.astype(np.float32)) for space in (world.voices, world.channels))
    backend = Jfa(JfaSettings(relevance=1000), world.ubm, *spaces)
    voice, sessions = world.speaker(np.random.default_rng(1), 1, frames=20000)
    np.testing.assert_allclose(backend.enroll(sessions), voice.ravel(), atol=0.06)


def test_top_c_scores_only_the_ubms_best_gaussians_and_all_give_the_full_ratio():
    rng = np.random.default_rng(2)
    ubm, offsets = random_gmm(rng, 12, spread=1), rng.normal(0, 0.3, (3, 12, 4)).astype(np.float32)
    speakers, tests = (
        [shifted(ubm, sessions) for sessions in offsets],
        [draw(ubm, count, rng) for count in (1, 5000, 40)],
    )

    def scores(top_c):
        return GmmUbm(GmmUbmSettings(top_c=top_c), ubm).score(offsets.reshape(3, -1), tests)

    def ratio_of_top_three(speaker, frames):
        sessions, anyone = (
            np.log(gmm.weights) + norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
            for gmm in (speaker, ubm)
        )
        top = anyone >= np.sort(anyone)[:, -3:-2]
        return np.mean(logsumexp(sessions, axis=1, b=top) - logsumexp(anyone, axis=1, b=top))

    full = [[in_sklearn(gmm).score(test) - in_sklearn(ubm).score(test) for test in tests] for gmm in speakers]
    np.testing.assert_allclose(scores(99), full, atol=1e-4)
    np.testing.assert_allclose(
        scores(3), [[ratio_of_top_three(gmm, test) for test in tests] for gmm in speakers], atol=1e-4
    )


@pytest.mark.parametrize("seed", range(5))
def test_vq_recovers_known_codewords_and_scores_by_distortion(world, trained, seed):
    backend = replace(trained["vq"], seed=seed)
    frames = draw(world.ubm, 4000, np.random.default_rng(3))
    model = backend.enroll([frames])
    codewords = model.reshape(SIZE, DIM) * backend.deviation + backend.mean
    assert np.abs(world.ubm.means[:, None] - codewords).max(axis=2).min(axis=1).max() < 0.15
    distortion = np.linalg.norm((frames[:, None] - codewords) / backend.deviation, axis=2).min(axis=1).mean()
    assert backend.score(model[None], list(backend.prepare([frames]))).item() == pytest.approx(
        -distortion, 1e-4
    )


@pytest.mark.parametrize("name", ["gmm", "vq"])
def test_too_few_frames_cannot_be_enrolled(world, trained, name):
    with pytest.raises(UnusableAudio, match="3 frames are too few"):
        trained[name].enroll([world.speakers[0][0][:3]])


def test_damping_brings_the_main_voices_half_way_to_the_last():
    directions = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 8)))[0].T
    voices = np.array([64, 16, 4, 3, 2, 1, 1, 1])[:, None] * directions
    damping = damping_of(voices, 3)
    damped = voices - voices @ damping.T @ damping
    assert np.linalg.norm(damped, axis=1) == pytest.approx([16, 8, 4, 3, 2, 1, 1, 1], rel=1e-4)
