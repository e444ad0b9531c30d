#!/usr/bin/env python3
"""`twosec enroll`, `search`, `diarize` and `link` on much audio and two cores, as commands and as calls.

Each is timed as a whole process. Its memory is that of all its workers together, with shared pages counted
once. Speakers and calls recur where the corpus runs out, so the answers say nothing of accuracy.

Example: bench/command_bulk.py /path/to/LibriSpeech --speakers 40 --hours 1 --files 500 5000
"""

import argparse
import contextlib
import itertools
import os
import resource
import select
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
import numpy as np
import psutil
from search_accuracy import chapters, cut, write_call

import twosec
from twosec.api.model import SHIPPED
from twosec.io.audio import read_audio, write_audio
from twosec.report.page import Table
from twosec.seeds import rng_for

RATE, CORES = harness.RATE, 2
SPEAKER_SECONDS, DISTINCT_CALLS, LINKED_READERS = 20, 10, 200
TURNS_A_MINUTE = 12
"""Of each voice: more than enough to fill the minute."""
SAMPLING_SECONDS = 0.25
WAYS = ("command", "library")
LIBRARY = {
    "enroll": "store = twosec.Store(a[0], model); (store.enroll if a[2:] else store.enroll_folder)(*a[1:])",
    "search": "twosec.Store(a[0], model).search(*a[1:])",
    "diarize": "twosec.diarize(*a, model=model)",
    "link": "twosec.link(*a, model=model)",
}


def measure(way, model, verb, *arguments):
    """Seconds, CPU seconds and peak MB."""
    if way == "command":
        command = [Path(sys.executable).with_name("twosec"), verb, "--model", model]
    else:
        command = [
            sys.executable,
            "-c",
            f"import sys, twosec; _, model, *a = sys.argv; {LIBRARY[verb]}",
            model,
        ]
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    before, began, peak = children_cpu(), time.perf_counter(), 0
    with psutil.Popen([*command, *arguments], stdout=subprocess.DEVNULL, env=environment) as process:
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], SAMPLING_SECONDS)[0]:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
        seconds, code = time.perf_counter() - began, process.wait()
        os.close(ended)
    if code not in ((0, 1, 3) if way == "command" else (0,)):
        sys.exit(f"{verb} failed")
    return seconds, children_cpu() - before, peak / 2**20


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def row(work, way, figures, rate):
    seconds, cpu, megabytes = figures
    return work, way, f"{seconds:.2f}", rate, f"{cpu / seconds:.2f}", f"{megabytes:.0f}"


def voices(corpus, count):
    """Each reader's longest chapter."""
    readers = itertools.islice(itertools.cycle(sorted(corpus.glob("*-*/[0-9]*"))), count)
    return [chapters(reader)[-1] for reader in readers]


def enrolment(work, options):
    for number, speech in enumerate(voices(options.corpus, options.speakers)):
        (folder := work / "people" / str(number)).mkdir(parents=True)
        write_audio(folder / "speech.wav", cut(speech, 0, SPEAKER_SECONDS), RATE)
    for way in options.ways:
        figures = measure(way, options.model, "enroll", work / f"{way}.db", work / "people")
        rate = f"{figures[0] / options.speakers:.3f} s a speaker"
        yield row(f"enroll {options.speakers} speakers", way, figures, rate)
        twosec.Store(work / f"{way}.db").remove("0")
        figures = measure(way, options.model, "enroll", work / f"{way}.db", "0", work / "people/0")
        yield row("enroll one more, from a cold start", way, figures, f"{figures[0]:.3f} s a speaker")
    store = twosec.Store(work / f"{way}.db")
    calls = (lambda: store.enroll("0", work / "people/0", replace=True) for _ in range(3))
    seconds = min(harness.time_call(call).seconds for call in calls)
    yield (
        "enroll one more, in a running program",
        "library",
        f"{seconds:.2f}",
        f"{seconds:.3f} s a speaker",
        "",
        "",
    )


def calls(work, options):
    """Two people on one GSM line. The diariser would spare itself work on speech that is played again, so
    these are the readers with the most speech."""
    readers = (np.concatenate(chapters(reader)) for reader in sorted(options.corpus.glob("dev-clean/[0-9]*")))
    rng, speech = rng_for(0, "calls"), sorted(readers, key=len, reverse=True)
    count = max(round(60 * options.hours / options.call_minutes), 1)
    (folder := work / "calls").mkdir()
    for number in range(count):
        path = folder / f"{number}.wav"
        if number >= DISTINCT_CALLS:
            path.hardlink_to(folder / f"{number % DISTINCT_CALLS}.wav")
            continue
        write_call(
            path, speech[2 * number : 2 * number + 2], rng, round(TURNS_A_MINUTE * options.call_minutes)
        )
        samples, rate = read_audio(path)
        write_audio(path, samples[: round(60 * options.call_minutes * rate)], rate)
    sought = twosec.Clip((cut(speech[0], 0, SPEAKER_SECONDS), RATE), speakers=1)
    twosec.Store(work / "sought.db", options.model).enroll("0", sought)
    verbs = {"diarize": [folder], "search": [work / "sought.db", "0", folder]}
    for (verb, arguments), way in itertools.product(verbs.items(), options.ways):
        figures = measure(way, options.model, verb, *arguments)
        rate = f"{60 * options.call_minutes * count / figures[0]:.0f}x real time"
        yield row(f"{verb} {count} x {options.call_minutes:g} min", way, figures, rate)


def linking(work, options):
    rng, speech = rng_for(0, "link"), voices(options.corpus, min(LINKED_READERS, max(options.files)))
    (folder := work / "files").mkdir()
    for first, count in itertools.pairwise([0, *sorted(options.files)]):
        for number in range(first, count):
            samples = cut(speech[number % len(speech)], rng.uniform(0, 60), options.file_seconds)
            write_audio(folder / f"{number}.wav", samples, RATE)
        for way in options.ways:
            figures = measure(way, options.model, "link", folder)
            rate = f"{1000 * figures[0] / count:.1f} ms a file"
            yield row(f"link {count} x {options.file_seconds:g} s", way, figures, rate)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="LibriSpeech")
    parser.add_argument("--model", default=SHIPPED, help="default: the shipped one")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--speakers", type=int, help="enrol so many")
    parser.add_argument("--hours", type=float, help="diarise and search so much")
    parser.add_argument("--call-minutes", type=float, default=3)
    parser.add_argument("--files", type=int, nargs="+", help="link so many")
    parser.add_argument("--file-seconds", type=float, default=2)
    options = parser.parse_args()
    harness.use_cores(CORES)
    wanted = {enrolment: options.speakers, calls: options.hours, linking: options.files}
    if not any(wanted.values()):
        parser.error("give --speakers, --hours or --files")
    model = twosec.Model.load(options.model)
    model.system(model.bands[0])  # a network's first use rewrites it
    with tempfile.TemporaryDirectory() as work:
        rows = [cells for part, size in wanted.items() if size for cells in part(Path(work), options)]
    print(Table((model.title, "through", "seconds", "rate", "cores busy", "peak MB"), rows).as_text())


if __name__ == "__main__":
    main()
