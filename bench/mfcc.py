#!/usr/bin/env python3
"""MFCC on one core: from WAV files to an archive beside Kaldi, and in memory beside the Python libraries."""

import shutil
import tempfile
from pathlib import Path

import harness
import kaldi_native_fbank
import librosa
import numpy as np

from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.archive import Archive

AS_KALDI = CepstraSettings()
# librosa does less: it has no mean removal, pre-emphasis or energy. It centres its window in 512 samples.
AS_LIBROSA = CepstraSettings(
    window_type="hanning", remove_dc_offset=False, preemphasis_coefficient=0, use_energy=False
)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.1, 10])
    parser.add_argument("--memory-hours", type=float, default=1, help="the most for the race in memory")
    options = parser.parse_args()
    harness.use_cores(1)
    for hours in options.hours:
        with tempfile.TemporaryDirectory() as folder:
            compare_processes(Path(folder), hours, options)
        held = min(hours, options.memory_hours)
        compare_calls(list(harness.speech(options.audio, held)), held, options.repeats)


def compare_processes(work, hours, options):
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
    harness.report(
        f"MFCC, {hours:g} h, processes", timings, agreement((ours[key], theirs[key]) for key in theirs)
    )


def compare_calls(recordings, hours, repeats):
    contestants = {"twosec": with_twosec, "kaldi-native-fbank": with_native_fbank, "librosa": with_librosa}
    sample = {name: [*map(mfcc, recordings[:20])] for name, mfcc in contestants.items()}  # and a warm-up

    def timed(mfcc):
        return lambda: harness.time_call(lambda: sum(len(mfcc(samples)) for samples in recordings))

    timings = harness.race({name: timed(mfcc) for name, mfcc in contestants.items()}, repeats)
    alike = np.vstack(
        [compute_cepstra(samples[56:-56], harness.RATE, AS_LIBROSA) for samples in recordings[:20]]
    )
    correlation = np.diag(np.corrcoef(alike.T, np.vstack(sample["librosa"]).T), 13).min()
    assert correlation > 0.98, "librosa's features disagree"
    native = agreement(zip(sample["twosec"], sample["kaldi-native-fbank"], strict=True))
    remark = (
        f"kaldi-native-fbank: {native}. librosa: each coefficient correlates by {correlation:.3f} or more"
    )
    harness.report(f"MFCC, {hours:g} h, in memory", timings, remark)


def with_twosec(samples):
    return compute_cepstra(samples, harness.RATE, AS_KALDI)


def with_native_fbank(samples):
    options = kaldi_native_fbank.MfccOptions()
    options.frame_opts.dither = 0
    online = kaldi_native_fbank.OnlineMfcc(options)
    online.accept_waveform(harness.RATE, (32768 * samples).tolist())
    online.input_finished()
    return np.array([online.get_frame(frame) for frame in range(online.num_frames_ready)])


def with_librosa(samples):
    frames = {"n_fft": 512, "win_length": 400, "hop_length": 160, "center": False}
    power = librosa.feature.melspectrogram(
        y=samples, sr=harness.RATE, n_mels=23, fmin=20, htk=True, norm=None, **frames
    )
    return librosa.feature.mfcc(S=librosa.power_to_db(power, amin=1e-16, top_db=None), n_mfcc=13).T


def agreement(pairs):
    differences = np.concatenate([np.abs(ours - theirs).max(axis=1) for ours, theirs in pairs])
    assert np.quantile(differences, 0.999) < 1e-2, "the features disagree"
    return (
        f"largest difference {differences.max():.1e}; {np.mean(differences > 1e-2):.4%} of frames over 1e-2"
    )


if __name__ == "__main__":
    main()
