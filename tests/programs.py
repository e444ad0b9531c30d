"""Running the project's programs as a user does."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def start(program, *arguments, **options):
    """`program` is relative to the checkout. Its output, errors included, is in `.stdout`."""
    options = {
        "env": ENVIRONMENT,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.STDOUT,
        "text": True,
    } | options
    return subprocess.Popen([ROOT / program, *map(str, arguments)], **options)


def run(program, *arguments, fails=False, **options):
    """What it printed, having checked how it ended."""
    with start(program, *arguments, **options) as process:
        printed = process.communicate()[0]
    assert bool(process.returncode) == fails, printed
    assert "Traceback" not in printed, printed
    return printed


def result_rows(work, **wanted):
    with (work / "exp/results.csv").open() as file:
        return [row for row in csv.DictReader(file) if wanted.items() <= row.items()]


def compute_eer(kaldi, scores, is_target):
    lines = "".join(f"{s} {'' if hit else 'non'}target\n" for s, hit in zip(scores, is_target, strict=True))
    return float(subprocess.check_output([kaldi / "compute-eer", "-"], input=lines, text=True))


def write_noise(path, seconds=0.5, rate=16000, seed=0, channels=1, **options):
    samples = np.random.default_rng(seed).uniform(-0.3, 0.3, (round(seconds * rate), channels))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **{"format": "WAV"} | options)
    return path


def write_tables(folder, **tables):
    """`wav_scp="..."` becomes wav.scp."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in tables.items():
        (folder / name.replace("_scp", ".scp")).write_bytes(text.encode())
    return folder


def noise_data_dir(folder, count=4):
    """Utterances s0-0, s1-1, s0-2, ..., of two speakers."""
    keys = {f"s{n % 2}-{n}": write_noise(folder.parent / "wav" / f"{n}.wav", seed=n) for n in range(count)}
    wav_scp = "".join(f"{key} {path}\n" for key, path in keys.items())
    return write_tables(folder, wav_scp=wav_scp, utt2spk="".join(f"{key} {key[:2]}\n" for key in keys))
