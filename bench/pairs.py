#!/usr/bin/env python3
"""Trials between pairs of recordings at VoxCeleb1-E's size, on stored vectors, beside Kaldi's programs.

    KALDI_BIN=/path/to/kaldi/bin bench/pairs.py

The vectors are drawn at random round each speaker's mean. Both toolkits centre them and take the cosine,
and must agree on every score and on the EER. Times are CPU seconds of one job.
"""

import resource
import subprocess
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.io.archive import ArchiveWriter, write_index
from twosec.io.audio import write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.formats.results import load_results, select
from twosec.io.formats.trials import TrialTable, joined_trials, read_scores, write_trials
from twosec.report.page import Table

SPEAKERS, BACKGROUND_FILES, DIM = 1251, 4000, 192
SESSION_SPREAD = 1.6
CONF = f"""--config={harness.ROOT}/conf/systems/embedding-vectors.conf
--features.table=vectors/feats.scp
--norm.kind=none
--calibration.speakers=0
"""
TRAINING = [
    "steps/compute_system_feats.py --nj 1 --system cosine.conf background feats",
    "steps/train_backend.py --nj 1 --system cosine.conf background feats system.npz",
    "utils/export_ark.py --vectors=true vectors ark",
]
STEPS = [
    "steps/compute_trial_feats.py --nj 1 --system cosine.conf --enroll files files trial_feats",
    "steps/enroll.py --nj 1 --per-utterance --feats trial_feats/enroll system.npz files models",
    "steps/score.py --nj 1 --feats trial_feats/files system.npz models files scoring scores",
    "steps/evaluate.py --eer kaldi --plots=false files scores results",
]


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--files", type=int, default=145_000, help="each is the first of four pairs")
    parser.add_argument("--work", type=Path, help="a new folder to keep the files in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := (options.work or Path(scratch)).absolute()).mkdir(exist_ok=True)
        trials = write_inputs(folder, options.files)
        for step in TRAINING:
            measure(folder, step)
        rows = [measure(folder, step) for step in STEPS]
        kaldi_row, kaldi_eer = run_kaldi(folder)
        ours, theirs = (read_scores(folder / name) for name in ("scores", "kaldi_scores"))
        difference = np.abs(ours.values[ours.find(theirs)] - theirs.values).max()
        (eer,) = select(load_results(folder / "results"), experiment="headline", metric="eer")
    title = f"{options.files} files, {len(trials)} trials"
    print(Table((title, "CPU seconds", "peak MB"), [*rows, kaldi_row]).as_text())
    print(f"scores differ by at most {difference:.1e}; EER {eer.value:.4f} %, and Kaldi's {kaldi_eer} %")
    if len(ours) != len(trials) or difference > 1e-4 or abs(eer.value - kaldi_eer) > 0.001:
        raise SystemExit("the toolkits disagree")


def write_inputs(folder, count):
    """Training wants the background's audio in place, so all the files share a scrap of it."""
    rng = np.random.default_rng(0)
    write_audio(audio := folder / "scrap.wav", rng.uniform(-0.3, 0.3, 1600), harness.RATE)
    speakers = np.append(np.arange(count) % SPEAKERS, SPEAKERS + np.arange(BACKGROUND_FILES) % 500)
    files = [Utterance(f"id{who:05}-{n:06}", f"id{who:05}", str(audio)) for n, who in enumerate(speakers)]
    DataDir(files[:count]).write(folder / "files")
    DataDir(files[count:]).write(folder / "background")
    voices = 1 + rng.normal(size=(speakers.max() + 1, DIM))
    (folder / "vectors").mkdir()
    with ArchiveWriter(path := folder / "vectors/feats.1.npy") as writer:
        for file, who in zip(files, speakers, strict=True):
            writer.add(file.id, voices[who] + SESSION_SPREAD * rng.normal(size=(1, DIM)))
    write_index(path.parent, {path: writer.rows})
    (folder / "cosine.conf").write_text(CONF)

    # Two pairs of each file are with its own speaker, and two with anyone.
    firsts, rounds = np.tile(np.arange(count), 2), count // SPEAKERS
    same = firsts % SPEAKERS + SPEAKERS * (
        (firsts // SPEAKERS + rng.integers(1, rounds, len(firsts))) % rounds
    )
    firsts, seconds = np.tile(firsts, 2), np.append(same, rng.integers(count, size=len(same)))
    ids = [file.id for file in files[:count]]
    trials = joined_trials([TrialTable(ids, ids, firsts, seconds, speakers[firsts] == speakers[seconds])])
    write_trials(folder / "files/trials", trials)
    return trials


def measure(folder, step):
    tool, *arguments = step.split()
    return (tool, *cost([harness.ROOT / tool, *arguments], folder))


def cost(command, folder):
    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, timing = used(), harness.time_process(command, cwd=folder)
    return f"{used() - before:.1f}", f"{timing.megabytes:.0f}"


def run_kaldi(folder):
    mean, centre, normalise, dot, compute_eer = map(
        harness.kaldi,
        (
            "ivector-mean",
            "ivector-subtract-global-mean",
            "ivector-normalize-length",
            "ivector-compute-dot-products",
            "compute-eer",
        ),
    )
    background = f"scp:tail -n {BACKGROUND_FILES} ark/feats.scp |"  # its speakers sort last
    subprocess.run([mean, background, "mean.vec"], cwd=folder, check=True, capture_output=True)
    script = f"""set -eo pipefail
        '{centre}' mean.vec scp:ark/feats.scp ark:- | '{normalise}' --scaleup=false ark:- ark:unit.ark
        cut -d ' ' -f 1,2 files/trials | '{dot}' - ark:unit.ark ark:unit.ark kaldi_scores
        paste -d ' ' kaldi_scores files/trials | cut -d ' ' -f 3,6 | '{compute_eer}' - >kaldi_eer"""
    row = ("Kaldi: scores and EER alone", *cost(["bash", "-c", script], folder))
    return row, float((folder / "kaldi_eer").read_text())


if __name__ == "__main__":
    main()
