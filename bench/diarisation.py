#!/usr/bin/env python3
"""Diarising a minute and an hour on two cores, beside senko, which runs the same network.

The talk is of four readers who take turns. Their phrases recur, so its DER only shows that both programs
answered, and compares nothing. Each program is timed as a whole process, and then once more
inside it, when its network is loaded and its compiled code is ready. senko needs PyTorch, so it has an
environment of its own:

    python3 -m venv /tmp/senko && /tmp/senko/bin/pip install senko==0.2.2

Example: bench/diarisation.py /path/to/LibriSpeech/dev-clean /tmp/senko/bin/python
"""

import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.evaluation.diarisation import diarisation_errors
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.io.audio import audio_files, read_audio, write_audio
from twosec.report.page import Table
from twosec.seeds import rng_for

READERS = 4
TWOSEC = """
import twosec.cli, twosec
model = twosec.Model.load(sys.argv[1] or None)
def diarise(path):
    return [voice.turns for voice in twosec.diarize(path, model=model)[0].voices]
"""
SENKO = """
import senko
diarizer = senko.Diarizer(device="cpu", warmup=False)
def diarise(path):
    voices = {}
    for turn in diarizer.diarize(path)["raw_segments"]:
        voices.setdefault(turn["speaker"], []).append((float(turn["start"]), float(turn["end"])))
    return list(voices.values())
"""
# The last file's figures are kept, so any before it warm the program up.
PROGRAM = """
import json, sys, time
{}
for path in sys.argv[3:]:
    wall, cpu = time.perf_counter(), time.process_time()
    turns = diarise(path)
json.dump([time.perf_counter() - wall, time.process_time() - cpu, turns], open(sys.argv[2], "w"))
"""


def phrases(reader):
    """Those of one chapter."""
    for path in audio_files(min(reader.iterdir())):
        samples, rate = read_audio(path)
        for first, end in (rate * find_spans(samples, rate, SegmentSettings(padding=100))).astype(int):
            if end - first > rate:
                yield 0.05 * samples[first:end] / samples.std()


def write_talk(path, corpus, seconds):
    """Returns each reader's turns."""
    rng, rate = rng_for(0, "talk"), harness.RATE
    said = [list(phrases(reader)) for reader in sorted(corpus.glob("[0-9]*"))[:READERS]]
    talk, truth, at = rng.normal(0, 1e-3, seconds * rate).astype(np.float32), [[] for _ in said], 0
    while True:
        reader = rng.integers(READERS)
        phrase = said[reader][len(truth[reader]) % len(said[reader])]
        if at + len(phrase) > len(talk):
            write_audio(path, talk, rate)
            return truth
        talk[at : at + len(phrase)] += phrase
        truth[reader].append((at / rate, (at + len(phrase)) / rate))
        at += len(phrase) + round(rng.uniform(0.1, 0.6) * rate)


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a part of LibriSpeech")
    parser.add_argument("senko", help="a Python that has senko")
    parser.add_argument("--model", default="", help="default: that of `twosec setup`")
    parser.add_argument("--minutes", type=int, nargs="+", default=[1, 60])
    options = parser.parse_args()
    harness.use_cores(2)
    rows = []
    with tempfile.TemporaryDirectory() as work:
        short, talk, figures = (Path(work, name) for name in ("short.wav", "talk.wav", "figures.json"))
        write_talk(short, options.corpus, 60)
        for minutes in options.minutes:
            truth = write_talk(talk, options.corpus, 60 * minutes)
            for name, python, code in (("twosec", sys.executable, TWOSEC), ("senko", options.senko, SENKO)):
                command, before = [python, "-c", PROGRAM.format(code), options.model, figures], children_cpu()
                whole = harness.time_process([*command, talk])
                whole_cpu = children_cpu() - before
                if minutes == 1:  # in longer runs, starting up hardly shows
                    harness.time_process([*command, short, talk])
                wall, cpu, turns = json.loads(figures.read_text())
                errors = diarisation_errors(truth, turns, collar=0.25)
                values = (
                    whole.seconds,
                    whole_cpu,
                    wall,
                    cpu,
                    whole.megabytes,
                    100 * errors.wrong / errors.speech,
                )
                rows.append((f"{minutes} min", name, *(f"{value:.2f}" for value in values), str(len(turns))))
    header = ("talk", "program", "process, s", "its CPU", "call, s", "its CPU", "peak MB", "DER %", "voices")
    print(Table(header, rows).as_text())


if __name__ == "__main__":
    main()
