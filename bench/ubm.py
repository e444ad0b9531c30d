#!/usr/bin/env python3
"""A UBM from nothing, to within 0.05 nat a frame of Kaldi's, on one core and the same stored features.

Kaldi follows its speaker recipes: gmm-global-init-from-feats, then four passes over selected Gaussians.
twosec makes as many passes after its start as it needs. They are counted first, untimed.
"""

import os
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.formats.kaldi_ark import read_ark, write_ark
from twosec.models.background import Background, Label, Session
from twosec.models.gmm import accumulate
from twosec.models.gmm.training import maximise
from twosec.models.gmm.ubm import UbmSettings, train_ubm

FEATURES = CepstraSettings(num_mel_bins=30, num_ceps=24, delta_order=1)
MARGIN = 0.05
MAX_PASSES = 60

KALDI = """
gmm-global-init-from-feats --num-threads=1 --num-gauss=$1 --num-gauss-init=$(($1 / 2)) --num-iters=20 \
  --num-frames=500000 ark:feats dubm
gmm-gselect --n=20 dubm ark:feats ark:gselect
for _ in 1 2 3 4; do
  gmm-global-acc-stats --gselect=ark:gselect dubm ark:feats acc
  gmm-global-est --remove-low-count-gaussians=false dubm acc dubm
done
"""


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, default=1)
    parser.add_argument("--gaussians", type=int, default=256)
    options = parser.parse_args()
    harness.use_cores(1)
    utterances = {
        f"u{number:06d}": voiced(compute_cepstra(samples, harness.RATE, FEATURES))
        for number, samples in enumerate(harness.speech(options.audio, options.hours))
    }
    with tempfile.TemporaryDirectory() as folder:
        compare(
            utterances,
            options.gaussians,
            *run_kaldi(Path(folder), utterances, options.gaussians),
            options.repeats,
        )


def voiced(frames):
    """By the energy rule of Kaldi's recipes. On digital silence, only the variance floors would compete."""
    return frames[frames[:, 0] > 5.5 + 0.5 * frames[:, 0].mean()]


def run_kaldi(work, utterances, size):
    """Its time and its mean log-likelihood. It takes minutes, so it runs once."""
    write_ark(work / "feats", utterances.items())
    likes = Path(harness.kaldi("gmm-global-get-frame-likes"))
    environment = os.environ | {"PATH": f"{likes.parent}:{os.environ['PATH']}"}
    timing = harness.time_process(["bash", "-ec", KALDI, "-", size], cwd=work, env=environment)
    harness.time_process([likes, "dubm", "ark:feats", "ark:likes"], cwd=work)
    return timing, np.hstack([row for _, row in read_ark(work / "likes")]).mean(dtype=np.float64)


def compare(utterances, size, kaldi_timing, kaldi_likelihood, repeats):
    background = Background(
        [[Session(Label(key, key, key, key), frames) for key, frames in utterances.items()]]
    )
    frames = np.vstack([*utterances.values()])
    passes = passes_needed(background, frames, size, kaldi_likelihood - MARGIN)
    settings, made = UbmSettings(size, passes, subsample=1), []
    timings = harness.race(
        {"twosec": lambda: harness.time_call(lambda: made.append(train_ubm(background, settings)))}, repeats
    )
    ours = made[0].log_likelihoods(frames).mean()
    assert ours > kaldi_likelihood - MARGIN, f"{passes} passes reach {ours:.3f}; Kaldi {kaldi_likelihood:.3f}"
    harness.report(
        f"UBM, {len(frames)} frames, {size} Gaussians",
        timings | {"Kaldi": kaldi_timing},
        f"nats a frame: twosec {ours:.3f} after {passes} passes, Kaldi {kaldi_likelihood:.3f}",
    )


def passes_needed(background, frames, size, goal):
    start = UbmSettings(size, num_iters=0)
    gmm, floor = train_ubm(background, start), start.variance_floor * frames.var(axis=0)
    for passes in range(MAX_PASSES):
        if (stats := accumulate(gmm, frames)).mean_log_likelihood > goal + 1e-3:  # beyond rounding
            return passes
        gmm = maximise(gmm, stats, floor)
    return MAX_PASSES


if __name__ == "__main__":
    main()
