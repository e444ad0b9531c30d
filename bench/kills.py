#!/usr/bin/env python3
"""Kill a recipe at seeded random moments, run it again each time, and compare the end with an unbroken run.

A rerun may be the next to be killed. When one finishes, its results are compared and its work is deleted.
"""

import argparse
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import harness

from twosec.seeds import rng_for

SMALL_TIMIT = "--populations 4 --gaussians 4,8 --part-gaussians 4"


def outcome(work):
    return {
        path.relative_to(work): path.read_bytes()
        for path in [work / "exp/results.csv", *work.glob("exp/*/scores/[!.]*")]
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--recipe", default="timit")
    parser.add_argument("--options", default=SMALL_TIMIT, help="for its run.sh")
    options = parser.parse_args()
    rng = rng_for(0, "kills")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "work")
        command = [harness.ROOT / "egs" / options.recipe / "run.sh", *options.options.split(), "--work", work]
        seconds, expected = harness.time_process(command).seconds, outcome(work)
        shutil.rmtree(work)
        kills = endings = 0
        while kills < options.kills or work.exists():
            run = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
            try:
                run.wait(rng.uniform(0, 0.7 * seconds) if kills < options.kills else None)
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGKILL)
                run.wait()
                kills += 1
                continue
            assert run.returncode == 0, f"the rerun after kill {kills} failed"
            assert outcome(work) == expected, f"the results after kill {kills} differ"
            endings += 1
            shutil.rmtree(work)
    print(f"{kills} kills of a {seconds:.0f} s run; all {endings} that ended have the unbroken run's results")


if __name__ == "__main__":
    main()
