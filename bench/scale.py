#!/usr/bin/env python3
"""The ivector recipe's time and memory as its background grows, from audio to scores on two cores.

    bench/scale.py --audio /path/to/LibriSpeech

The protocol's background is repeated under new speakers' names. Every copy is decoded and processed anew.
The smallest size runs again as three jobs through a launcher, and must give the same scores.
"""

import itertools
import resource
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
import recipe

from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import seconds_of
from twosec.io.data.utterance_audio import open_utterances
from twosec.io.formats.trials import read_scores
from twosec.pipeline.protocol import read_protocol
from twosec.report.page import Table

MAX_MEGABYTES = 2048
MAX_EXCESS = 0.2


class Run(NamedTuple):
    hours: float
    timing: harness.Timing
    cpu_seconds: float
    kept_megabytes: float
    scores: np.ndarray


def main():
    parser = recipe.parser(__doc__)
    parser.add_argument("--hours", type=float, nargs="+", default=[1, 10, 30])
    parser.add_argument("--cmd", default="utils/run.py --mem 1G", help="the launcher to compare with")
    options = parser.parse_args()
    if not options.audio:
        parser.error("give --audio the corpus")
    harness.use_cores(2)
    runs = [run(options, hours) for hours in sorted(options.hours)]
    launched = run(options, runs[0].hours, "--nj", 3, "--cmd", options.cmd)
    report(runs, launched)


def run(options, hours, *recipe_options):
    corpus = options.audio.resolve()
    with tempfile.TemporaryDirectory() as folder:
        protocol, work = Path(folder, "protocol"), Path(folder, "work")
        shutil.copytree(options.protocol, protocol, ignore=shutil.ignore_patterns("background"))
        background = read_protocol(options.protocol, corpus)["background"]
        DataDir([*repeated(background, hours)]).write(protocol / "background")
        before = cpu_seconds()
        timing = recipe.audio_to_scores(corpus, protocol, work, *recipe_options)
        kept = sum(path.stat().st_size for path in work.rglob("*") if path.is_file())
        scores = [read_scores(path).values for path in sorted(recipe.scores_in(work).glob("test*"))]
        return Run(hours, timing, cpu_seconds() - before, kept / 2**20, np.concatenate(scores))


def repeated(background, hours):
    lengths = [
        (utterance, seconds_of(utterance, audio))
        for utterance, audio in open_utterances(background.utterances, {})
    ]
    remaining = 3600 * hours
    for copy in itertools.count():
        for utterance, seconds in lengths:
            yield replace(
                utterance,
                id=f"{copy}_{utterance.id}",
                speaker=f"{copy}_{utterance.speaker}",
                recording=utterance.recording and f"{copy}_{utterance.recording}",
            )
            if (remaining := remaining - seconds) <= 0:
                return


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report(runs, launched):
    slopes = [
        (larger.cpu_seconds - smaller.cpu_seconds) / (larger.hours - smaller.hours)
        for smaller, larger in itertools.pairwise(runs)
    ]
    names = [*(f"{outcome.hours:g} h" for outcome in runs), f"{launched.hours:g} h, launched"]
    rows = [
        (
            name,
            f"{outcome.timing.seconds:.1f}",
            f"{outcome.cpu_seconds:.1f}",
            slope,
            f"{outcome.timing.megabytes:.0f}",
            f"{outcome.kept_megabytes:.0f}",
        )
        for name, outcome, slope in zip(
            names, [*runs, launched], ["", *(f"{slope:.2f}" for slope in slopes), ""], strict=True
        )
    ]
    header = ("background", "seconds", "CPU s", "CPU s an added hour", "largest process, MB", "on disk, MB")
    gap = np.abs(launched.scores - runs[0].scores).max() / runs[0].scores.std()
    print(
        Table(header, rows).as_text(),
        f"through the launcher, scores differ by at most {gap:.0e} of their deviation",
        sep="\n",
    )
    assert gap < 1e-2, "the scores depend on the jobs"
    assert all(outcome.timing.megabytes < MAX_MEGABYTES for outcome in runs), (
        "a process takes too much memory"
    )
    assert all(slope < (1 + MAX_EXCESS) * slopes[0] for slope in slopes), (
        "time grows faster than the background"
    )


if __name__ == "__main__":
    main()
