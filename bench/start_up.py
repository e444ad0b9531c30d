#!/usr/bin/env python3
"""How long `--help` of every tool takes, and each recipe's second run, which has nothing to do."""

import statistics
import tempfile
from functools import partial

import harness

from twosec.report.page import Table

PROGRAMS = ("steps/*.py", "utils/*.py", "egs/*/local/*.py", "egs/*/run.sh")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--recipes", nargs="*", default=["timit", "vowels", "forensic"])
    options = parser.parse_args()
    commands = {
        str(path.relative_to(harness.ROOT)): [path, "--help"]
        for pattern in PROGRAMS
        for path in harness.ROOT.glob(pattern)
    } | {"twosec": ["twosec", "--help"]}
    runs = {name: partial(harness.time_process, command) for name, command in commands.items()}
    seconds = {name: timing.seconds for name, timing in harness.race(runs, options.repeats).items()}
    rows = [(f"--help, median of {len(seconds)} programs", statistics.median(seconds.values()))]
    rows += [(f"{name} --help", seconds[name]) for name in sorted(seconds, key=seconds.get)[-3:]]
    for recipe in options.recipes:
        with tempfile.TemporaryDirectory() as work:
            run = partial(harness.time_process, [harness.ROOT / "egs" / recipe / "run.sh", "--work", work])
            rows += [(f"egs/{recipe}, synthetic, {turn}", run().seconds) for turn in ("first run", "rerun")]
    print(Table(("work", "seconds"), [(work, f"{time:.2f}") for work, time in rows]).as_text())


if __name__ == "__main__":
    main()
