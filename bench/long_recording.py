#!/usr/bin/env python3
"""Time and peak memory on a day-long compressed recording: the command, and a data directory read to its end.

Example: bench/long_recording.py --audio /path/to/LibriSpeech/dev-clean --formats mp3 opus
"""

import subprocess
import tempfile
from pathlib import Path

import harness
import numpy as np

from twosec.io.audio import write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.report.page import Table

ENCODERS = {"mp3": "-q:a 7", "m4a": "-ar 48000 -b:a 32k", "opus": "-b:a 16k"}


def write_long(work, suffix, hours):
    """The packets of a few minutes, repeated."""
    short, long, ffmpeg = work / f"short.{suffix}", work / f"long.{suffix}", ["ffmpeg", "-v", "error"]
    subprocess.run([*ffmpeg, "-i", work / "speech.wav", *ENCODERS[suffix].split(), short], check=True)
    repeat = ["-stream_loop", "-1", "-i", short, "-t", str(3600 * hours), "-c", "copy"]
    subprocess.run([*ffmpeg, *repeat, long], check=True)
    return long


def measure(work, options):
    write_audio(work / "speech.wav", np.concatenate([*harness.speech(options.audio, 0.05)]), harness.RATE)
    harness.time_process(["twosec", "enroll", "--speakers=1", work / "store", "someone", work / "speech.wav"])
    for suffix in options.formats:
        long = write_long(work, suffix, options.hours)
        DataDir([Utterance("long", "someone", file_source(long))]).write(work / "data")
        commands = {
            "twosec identify": ["twosec", "identify", "--threshold=-100", work / "store", long],
            "validate_data_dir.py --decode": [
                harness.ROOT / "utils/validate_data_dir.py",
                "--decode",
                work / "data",
            ],
        }
        for name, command in commands.items():
            timing = harness.time_process(command)
            yield f"{name}, {suffix}", f"{timing.seconds:.0f}", f"{timing.megabytes:.0f}"
        long.unlink()


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--hours", type=float, default=23)
    parser.add_argument("--formats", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = list(measure(Path(folder), options))
    print(Table((f"{options.hours:g} h", "seconds", "peak MB"), rows).as_text())


if __name__ == "__main__":
    main()
