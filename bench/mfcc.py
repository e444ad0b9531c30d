#!/usr/bin/env python3
"""MFCC from WAV files to an archive, as whole processes on one core, beside Kaldi's compute-mfcc-feats."""

import shutil
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.io.archive import Archive


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.1, 10])
    options = parser.parse_args()
    harness.use_cores(1)
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), hours, options)


def compare(work, hours, options):
    data = harness.wav_data_dir(work / "data", options.audio, hours)
    conf = f"--config={harness.ROOT}/conf/mfcc_kaldi.conf"

    def twosec():
        shutil.rmtree(work / "ours", ignore_errors=True)
        return harness.time_process(
            [harness.ROOT / "steps/compute_mfcc.py", conf, "--nj=1", data, work / "ours"]
        )

    def kaldi():
        archive = f"ark,scp:{work}/kaldi.ark,{work}/kaldi.scp"
        return harness.time_process(
            [harness.kaldi("compute-mfcc-feats"), conf, f"scp:{data}/wav.scp", archive]
        )

    timings = harness.race({"twosec": twosec, "Kaldi": kaldi}, options.repeats)
    ours, theirs = Archive(work / "ours"), Archive(work / "kaldi.scp")
    differences = np.concatenate([np.abs(ours[key] - theirs[key]).max(axis=1) for key in theirs])
    assert np.quantile(differences, 0.999) < 1e-2, "the features disagree"
    agreement = (
        f"largest difference {differences.max():.1e}; {np.mean(differences > 1e-2):.4%} of frames over 1e-2"
    )
    harness.report(f"MFCC, {hours:g} h", timings, agreement)


if __name__ == "__main__":
    main()
