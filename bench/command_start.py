#!/usr/bin/env python3
"""`twosec identify` from a cold start with many speakers enrolled, and its memory on a long recording.

The speakers are copies of one enrolment, as the time depends only on how many there are.

Example: bench/command_start.py --audio /path/to/LibriSpeech/dev-clean
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
import numpy as np
import soundfile

import twosec
from twosec.api import rows
from twosec.api.database import Database
from twosec.features.framing import resample
from twosec.io.audio import write_audio
from twosec.report.page import Table

LIBRARY = "import sys, twosec; twosec.Store(sys.argv[1]).identify(sys.argv[2])"


def fill_store(path, model, samples, speakers):
    store = twosec.Store(path, model)
    store.enroll("0", (samples, harness.RATE))
    with Database(path).transaction(writing=True) as connection:
        speech = rows.read_speech(connection, "0")
        voiceprint = store.model.enroll(list(speech.values()))
        for number in range(1, speakers):
            rows.write_speaker(connection, str(number), speech, voiceprint)


def write_tests(work, samples, hours):
    short = samples[harness.RATE : 3 * harness.RATE]
    write_audio(work / "2 s, wideband.wav", short, harness.RATE)
    write_audio(work / "2 s, 8 kHz.wav", resample(short, harness.RATE, 8000), 8000)
    if hours:
        both = np.column_stack([resample(samples, harness.RATE, 48000)] * 2)
        with soundfile.SoundFile(
            work / f"{hours:g} h, 48 kHz stereo.wav", "w", 48000, 2, format="RF64"
        ) as file:
            while file.frames < hours * 3600 * 48000:
                file.write(both)
    return sorted(work.glob("*.wav"))


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--speakers", type=int, default=1000)
    parser.add_argument("--hours", type=float, default=3, help="of the long recording; 0 for none")
    parser.add_argument("--model", help="default: the shipped one")
    options = parser.parse_args()
    samples = next(
        recording for recording in harness.speech(options.audio, 1) if len(recording) > 5 * harness.RATE
    )
    with tempfile.TemporaryDirectory() as name:
        store = Path(name, "store")
        fill_store(store, options.model, samples, options.speakers)
        command = [Path(sys.executable).with_name("twosec"), "identify", "--threshold=-100", store]
        tests = write_tests(Path(name), samples, options.hours)
        runs = {test.stem: partial(harness.time_process, [*command, test]) for test in tests}
        library = [sys.executable, "-c", LIBRARY, store, Path(name, "2 s, wideband.wav")]
        unset = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
        runs["2 s, wideband, by the library"] = partial(harness.time_process, library, env=unset)
        timings = harness.race(runs, options.repeats)
    cells = [(test, f"{timing.seconds:.2f}", f"{timing.megabytes:.0f}") for test, timing in timings.items()]
    print(Table((f"{options.speakers} enrolled", "seconds", "peak MB"), cells).as_text())


if __name__ == "__main__":
    main()
