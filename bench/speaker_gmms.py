#!/usr/bin/env python3
"""A GMM for each of 630 speakers, and all tests scored against all, on one core, beside scikit-learn.

The sizes are TIMIT's under the thesis's protocol: 3000 frames of 13 cepstra a speaker, and two tests of 250.
Both sides start from k-means and stop at scikit-learn's default tolerance, in float32. Their variance floors
are tiny and alike, as on digital silence the floor alone decides the fit.
"""

from dataclasses import replace

import harness
import numpy as np
from sklearn.mixture import GaussianMixture

from twosec.arrays import blocks
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.models.gmm import Gmm
from twosec.models.gmm.bank import score_gmms
from twosec.models.gmm.training import GmmSettings, train_gmm
from twosec.seeds import rng_for

FEATURES = CepstraSettings(frame_length=16, frame_shift=8, first_cep=1, use_energy=False)
TRAINING_FRAMES, TESTS, TEST_FRAMES = 3000, 2, 250
SETTINGS = GmmSettings(16, "kmeans", tolerance=1e-3, variance_floor=1e-6)

# scikit-learn scores fastest in blocks of about this many frames.
PEER_BLOCK_FRAMES = 8000


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--speakers", type=int, default=630)
    parser.add_argument(
        "--peer-step",
        type=int,
        default=1,
        help="scikit-learn gets one model in this many; its time is scaled up",
    )
    parser.set_defaults(repeats=1)
    options = parser.parse_args()
    harness.use_cores(1)
    each = TRAINING_FRAMES + TESTS * TEST_FRAMES
    hours = 1.02 * options.speakers * each * FEATURES.frame_shift / 3.6e6
    frames = np.vstack(
        [compute_cepstra(samples, harness.RATE, FEATURES) for samples in harness.speech(options.audio, hours)]
    )
    speakers = frames[: options.speakers * each].reshape(options.speakers, each, -1)
    tests = speakers[:, TRAINING_FRAMES:].reshape(options.speakers * TESTS, TEST_FRAMES, -1)
    compare(speakers[:, :TRAINING_FRAMES], tests, options.peer_step, options.repeats)


def compare(training, tests, step, repeats):
    shared, frames, made = training[::step], np.vstack(tests), {}

    def train():
        made["gmms"] = [
            train_gmm(frames, SETTINGS, rng_for(0, number)) for number, frames in enumerate(training)
        ]

    def peer_train():
        made["peers"] = [
            GaussianMixture(
                SETTINGS.num_gauss,
                covariance_type="diag",
                reg_covar=SETTINGS.variance_floor * frames.var(axis=0).mean(),
                random_state=0,
            ).fit(frames)
            for frames in shared
        ]

    def score():
        score_gmms(made["gmms"], tests)

    def peer_score():
        made["scores"] = [
            np.hstack([peer.score_samples(frames[rows]) for rows in blocks(len(frames), PEER_BLOCK_FRAMES)])
            .reshape(len(tests), -1)
            .mean(axis=1)
            for peer in made["peers"]
        ]

    def race(ours, theirs):
        def scaled_up():
            return replace(
                timing := harness.time_call(theirs), seconds=timing.seconds * len(training) / len(shared)
            )

        return harness.race({"twosec": lambda: harness.time_call(ours), "scikit-learn": scaled_up}, repeats)

    trained, scored = race(train, peer_train), race(score, peer_score)
    gain = np.mean(
        [
            gmm.log_likelihoods(frames).mean() - peer.score(frames)
            for gmm, peer, frames in zip(made["gmms"][::step], made["peers"], shared, strict=True)
        ]
    )
    theirs = [Gmm(peer.weights_, peer.means_, peer.covariances_) for peer in made["peers"]]
    gap = np.median(np.abs(score_gmms(theirs, tests).T - made["scores"]))
    share = harness.share_of_peak(
        len(frames), len(training) * SETTINGS.num_gauss, frames.shape[1], scored["twosec"]
    )
    assert gain > -0.1 and gap < 1e-3, f"the fits differ by {gain} nats a frame, and the scores by {gap}"
    harness.report(
        f"Training {len(training)} GMMs", trained, f"fit, twosec less scikit-learn: {gain:+.3f} nat a frame"
    )
    harness.report(
        f"Scoring {len(tests)} tests", scored, f"median difference on the same models {gap:.0e} nat; {share}"
    )
    both = {name: harness.Timing(trained[name].seconds + scored[name].seconds) for name in trained}
    harness.report("Both", both, f"scikit-learn was timed on {len(shared)} of the {len(training)} models")


if __name__ == "__main__":
    main()
