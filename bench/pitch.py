#!/usr/bin/env python3
"""Pitch and NRD together, from WAV files to an archive, beside Kaldi's pitch, and in memory beside Praat's.

One core. With --agreement, only how often the pitch of --audio, at its own rate, is within 20 % of Praat's.
"""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import harness
import numpy as np
import parselmouth

from twosec.features.nrd import NrdSettings, compute_nrd
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.io.archive import Archive
from twosec.io.audio import audio_files, read_audio
from twosec.io.conf import load_settings

PITCH = PitchSettings()


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.1, 10])
    parser.add_argument("--memory-hours", type=float, default=1, help="the most for the race in memory")
    parser.add_argument("--agreement", action="store_true")
    options = parser.parse_args()
    if options.agreement:
        print(
            agreement(
                map(read_audio, audio_files(options.audio or parser.error("--agreement needs --audio")))
            )
        )
        return
    harness.use_cores(1)
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as folder:
            race_kaldi(Path(folder), hours, options)
        held = min(hours, options.memory_hours)
        race_praat(list(harness.speech(options.audio, held)), held, options.repeats)


def race_kaldi(work, hours, options):
    data = harness.wav_data_dir(work / "data", options.audio, hours)

    def twosec(kind):
        shutil.rmtree(work / kind, ignore_errors=True)
        tool, conf = harness.ROOT / f"steps/compute_{kind}.py", harness.ROOT / f"conf/{kind}.conf"
        return harness.time_process([tool, "--config", conf, "--nj=1", data, work / kind])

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
        f"Pitch, {hours:g} h, processes",
        timings,
        f"{share:.1%} of voiced frames within 20 % of Kaldi's pitch",
    )


def race_praat(recordings, hours, repeats):
    def timed(function):
        return lambda: harness.time_call(
            lambda: all(function(samples, harness.RATE) is not None for samples in recordings)
        )

    nrd = load_settings(NrdSettings, harness.ROOT / "conf/nrd.conf")
    contestants = {
        "twosec, pitch and NRD": timed(partial(compute_nrd, settings=nrd)),
        "twosec, pitch": timed(partial(track_pitch, settings=PITCH)),
        "Praat, pitch": timed(with_praat),
    }
    remark = agreement((samples, harness.RATE) for samples in recordings[:50])
    harness.report(f"Pitch, {hours:g} h, in memory", harness.race(contestants, repeats), remark)


def with_praat(samples, rate):
    return parselmouth.Sound(samples, rate).to_pitch_ac(0.01, PITCH.min_f0, pitch_ceiling=PITCH.max_f0)


def agreement(recordings):
    pairs = []
    for samples, rate in recordings:
        praat = with_praat(samples, rate)
        pairs.append([track_pitch(samples, rate, PITCH).at(praat.xs()).f0, praat.selected_array["frequency"]])
    ours, theirs = np.hstack(pairs)
    both = (ours > 0) & (theirs > 0)
    share = np.mean(abs(ours[both] / theirs[both] - 1) < 0.2)
    assert share > 0.97, "the pitch tracks disagree"
    return (
        f"{share:.2%} within 20 % of Praat's pitch, on the {both.sum()} frames that both call voiced: "
        f"{both.sum() / np.sum(theirs > 0):.1%} of Praat's"
    )


if __name__ == "__main__":
    main()
