#!/usr/bin/env python3
"""Time and peak memory on one very long recording, and on a corpus of TIMIT's shape and size."""

import shutil
import tempfile
from pathlib import Path

import harness
import soundfile

from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.report.page import Table

STEPS = harness.ROOT / "steps"
TIMIT = harness.ROOT / "egs/timit"


def long_recording(work, options):
    with soundfile.SoundFile(work / "long.wav", "w", harness.RATE, 1, "PCM_16") as file:
        for samples in harness.speech(options.audio, options.hours):
            file.write(samples)
    DataDir([Utterance("long", "one", file_source(work / "long.wav"))]).write(work / "data")
    system = harness.ROOT / "conf/systems/ivector.conf"
    for tool, *arguments in (
        ["compute_mfcc.py", "--delta-order=2"],
        ["compute_nrd.py"],
        ["segment.py"],
        ["degrade_data.py", "--noise=pink", "--snr=10"],
        ["compute_system_feats.py", f"--system={system}"],
    ):
        timing = harness.time_process([STEPS / tool, *arguments, work / "data", work / "out"])
        shutil.rmtree(work / "out")
        yield f"steps/{tool}, {options.hours:g} h", timing
    yield (
        f"twosec enroll, {options.hours:g} h",
        harness.time_process(["twosec", "enroll", work / "store", "one", work / "long.wav"]),
    )


def many_speakers(work, options):
    harness.time_process(
        [TIMIT / "local/make_synthetic.py", f"--speakers={options.speakers}", work / "voices"]
    )
    run = [
        TIMIT / "run.sh",
        "--corpus",
        work / "voices",
        "--work",
        work / "timit",
        "--populations=all",
        "--ubm-config=",
        "--experiments=",
    ]
    yield f"egs/timit headline, {options.speakers} synthetic speakers", harness.time_process(run)
    yield "the same again, with nothing to do", harness.time_process(run)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, default=3)
    parser.add_argument("--speakers", type=int, default=630)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        timings = [*long_recording(Path(folder), options), *many_speakers(Path(folder), options)]
    rows = [(work, f"{timing.seconds:.1f}", f"{timing.megabytes:.0f}") for work, timing in timings]
    print(Table(("work", "seconds", "peak MB"), rows).as_text())


if __name__ == "__main__":
    main()
