#!/usr/bin/env python3
"""Pitch and NRD together, from WAV files to an archive, beside Kaldi's pitch. Whole processes, one core.

With --praat, instead: how often the pitch of --audio is within 20 % of Praat's.
"""

import shutil
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.features.pitch import PitchSettings, track_pitch
from twosec.io.archive import Archive
from twosec.io.audio import audio_files, read_audio


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, default=1)
    parser.add_argument("--praat", action="store_true")
    options = parser.parse_args()
    if options.praat:
        compare_with_praat(options.audio or parser.error("--praat needs --audio"))
        return
    harness.use_cores(1)
    with tempfile.TemporaryDirectory() as folder:
        race_kaldi(Path(folder), options)


def race_kaldi(work, options):
    data = harness.wav_data_dir(work / "data", options.audio, options.hours)

    def twosec(kind):
        shutil.rmtree(work / kind, ignore_errors=True)
        return harness.time_process([harness.ROOT / f"steps/compute_{kind}.py", "--nj=1", data, work / kind])

    def kaldi():
        program, archive = harness.kaldi("compute-kaldi-pitch-feats"), f"ark,scp:{work}/k.ark,{work}/k.scp"
        return harness.time_process([program, f"scp:{data}/wav.scp", archive])

    contestants = {
        "twosec, pitch and NRD": lambda: twosec("nrd"),
        "twosec, pitch": lambda: twosec("pitch"),
        "Kaldi, pitch": kaldi,
    }
    timings = harness.race(contestants, options.repeats)
    ours, theirs = Archive(work / "pitch"), Archive(work / "k.scp")
    pairs = [np.array(list(zip(ours[key][:, 0], theirs[key][:, 1], strict=False))) for key in theirs]
    log_f0, kaldi_f0 = np.vstack(pairs).T
    share = np.mean(abs(np.exp(log_f0) / kaldi_f0 - 1)[log_f0 > 0] < 0.2)
    assert share > 0.9, "the pitch tracks disagree"
    harness.report(
        f"{options.hours:g} h", timings, f"{share:.1%} of voiced frames within 20 % of Kaldi's pitch"
    )


def compare_with_praat(folder):
    import parselmouth

    settings, pairs = PitchSettings(), []
    for samples, rate in map(read_audio, audio_files(folder)):
        praat = parselmouth.Sound(samples, rate).to_pitch_ac(
            0.01, settings.min_f0, pitch_ceiling=settings.max_f0
        )
        pairs.append(
            [track_pitch(samples, rate, settings).at(praat.xs()).f0, praat.selected_array["frequency"]]
        )
    ours, theirs = np.hstack(pairs)
    both = (ours > 0) & (theirs > 0)
    print(f"{np.mean(abs(ours[both] / theirs[both] - 1) < 0.2):.2%} within 20 % of Praat's pitch", end=", ")
    print(
        f"on the {both.sum()} frames that both call voiced: {both.sum() / np.sum(theirs > 0):.1%} of Praat's"
    )


if __name__ == "__main__":
    main()
