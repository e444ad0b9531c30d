#!/usr/bin/env python3
"""One EM pass over 50-dimensional frames, on one core, beside Kaldi and scikit-learn."""

import tempfile
from pathlib import Path

import harness
import numpy as np
from sklearn.mixture import GaussianMixture

from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.formats.kaldi_ark import write_ark
from twosec.models.gmm import accumulate
from twosec.models.gmm.training import GmmSettings, maximise, train_gmm

FEATURES = CepstraSettings(num_mel_bins=30, num_ceps=25, delta_order=1)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, default=1)
    parser.add_argument("--gaussians", type=int, nargs="+", default=[256, 2048])
    options = parser.parse_args()
    harness.use_cores(1)
    utterances = [
        compute_cepstra(samples, harness.RATE, FEATURES)
        for samples in harness.speech(options.audio, options.hours)
    ]
    with tempfile.TemporaryDirectory() as folder:
        write_ark(
            Path(folder, "feats.ark"), ((f"u{number}", matrix) for number, matrix in enumerate(utterances))
        )
        for size in options.gaussians:
            compare(Path(folder), np.vstack(utterances), size, options.repeats)


def compare(work, frames, size, repeats):
    gmm = train_gmm(frames[::4], GmmSettings(size, "split", num_iters=1), np.random.default_rng(0))
    write_kaldi_gmm(work / "text.dubm", gmm)
    harness.time_process([harness.kaldi("gmm-global-copy"), work / "text.dubm", work / "dubm"])
    peer = GaussianMixture(size, covariance_type="diag", reg_covar=0.1)
    made = {}

    def twosec():
        made["stats"] = accumulate(gmm, frames)
        made["gmm"] = maximise(gmm, made["stats"], np.zeros(gmm.dim))

    def scikit_learn():
        # Its two steps alone, in float32: `fit` would add a start and a second E step.
        parameters = (gmm.weights, gmm.means, gmm.variances**-0.5)
        peer.weights_, peer.means_, peer.precisions_cholesky_ = (
            part.astype(np.float32) for part in parameters
        )
        made["likelihood"], log_posteriors = peer._e_step(frames)
        peer._m_step(frames, log_posteriors)

    kaldi = [harness.kaldi("gmm-global-acc-stats"), work / "dubm", f"ark:{work}/feats.ark", work / "acc"]
    contestants = {
        "twosec": lambda: harness.time_call(twosec),
        "Kaldi": lambda: harness.time_process(kaldi),
        "scikit-learn": lambda: harness.time_call(scikit_learn),
    }
    timings = harness.race(contestants, repeats)
    gap = abs(made["stats"].mean_log_likelihood - made["likelihood"])
    shift = np.abs((made["gmm"].means - peer.means_) / np.sqrt(gmm.variances)).max()
    assert gap < 1e-2 and shift < 0.05, "the models disagree"
    agreement = (
        f"against scikit-learn: likelihoods within {gap:.0e} nat, new means within {shift:.0e} deviations; "
        + harness.share_of_peak(len(frames), size, gmm.dim, timings["twosec"])
    )
    harness.report(f"EM pass, {len(frames)} frames, {size} Gaussians", timings, agreement)


def write_kaldi_gmm(path, gmm):
    def matrix(rows):
        return "[\n" + "\n".join(" ".join(map(str, row)) for row in rows) + " ]"

    weights = " ".join(map(str, gmm.weights))
    means, precisions = matrix(gmm.means / gmm.variances), matrix(1 / gmm.variances)
    path.write_text(
        f"<DiagGMM> <WEIGHTS> [ {weights} ] <MEANS_INVVARS> {means} <INV_VARS> {precisions} </DiagGMM>\n"
    )


if __name__ == "__main__":
    main()
