#!/usr/bin/env python3
"""CPU time and peak memory of steps/evaluate.py on ten million trials, with the scores in another order."""

import argparse
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from twosec.io.formats.trials import TrialTable, write_scores, write_trials


def write_lists(folder: Path, models: int, tests: int) -> None:
    rng = np.random.default_rng(0)
    is_target = np.arange(models)[:, None] == np.arange(tests) % models
    trials = TrialTable.from_grid(
        [f"spk{n}" for n in range(models)], [f"utt{n}" for n in range(tests)], is_target
    )
    write_trials(folder / "trials", trials)
    scores = replace(trials, values=rng.normal(16 * (trials.values - 0.5), 4))
    write_scores(folder / "scores", scores.subset(rng.permutation(len(scores))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--tests", type=int, default=10_000)
    args = parser.parse_args()
    tool = Path(__file__).resolve().parents[1] / "steps" / "evaluate.py"
    # A worker writes the lists and is still alive when the tool ends, so only the tool is measured.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as worker:
        worker.submit(write_lists, Path(folder), args.models, args.tests).result()
        subprocess.run([sys.executable, tool, "trials", "scores", "out"], cwd=folder, check=True)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{usage.ru_utime + usage.ru_stime:.1f} CPU s, {usage.ru_maxrss / 2**20:.2f} GB")


if __name__ == "__main__":
    main()
