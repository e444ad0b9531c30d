"""What the benchmarks share: speech to work on, timing on chosen cores, and the table of results."""

import argparse
import functools
import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import twosec.cli  # noqa: F401  (keeps BLAS to one thread, before NumPy loads)

# isort: split
import numpy as np

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.features.framing import resample
from twosec.io.audio import audio_files, read_audio, write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.report.page import Table
from twosec.seeds import rng_for

ROOT = Path(__file__).resolve().parents[1]
RATE = 16000


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float = 0.0
    """The peak memory of a whole process, or what a call added to its caller's."""


def parser(about):
    arguments = argparse.ArgumentParser(
        description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument(
        "--audio", type=Path, help="a folder of speech, repeated as needed; else synthetic voices"
    )
    arguments.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    return arguments


def kaldi(program):
    return shutil.which(program, path=os.environ.get("KALDI_BIN")) or sys.exit(
        f"set KALDI_BIN to find {program}"
    )


def use_cores(count):
    """Pin this process, and all that it starts."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:count])


def speech(audio, hours):
    """Yields 16 kHz recordings that last this long together."""
    rng = rng_for(0, "bench")
    if audio:
        distinct = (resample(*read_audio(path), RATE) for path in audio_files(audio))
    else:
        distinct = (
            speak(draw_voice("mf"[n % 2], rng), random_sentence(12, rng), RATE, rng) for n in range(300)
        )
    remaining = hours * 3600 * RATE
    for samples in itertools.cycle(distinct):
        yield samples * rng.uniform(0.5, 1)
        if (remaining := remaining - len(samples)) <= 0:
            return


def wav_data_dir(folder, audio, hours):
    (folder / "wav").mkdir(parents=True)
    utterances = []
    for number, samples in enumerate(speech(audio, hours)):
        write_audio(path := folder / "wav" / f"{number:06d}.wav", samples, RATE)
        utterances.append(Utterance(path.stem, path.stem, file_source(path)))
    DataDir(utterances).write(folder)
    os.sync()  # or the first contestant would wait for this writing
    return folder


def time_process(command, **run_options):
    # A child of this process would inherit its peak memory, so GNU time stands between them.
    began = time.perf_counter()
    run = subprocess.run(
        ["time", "-f", "\n%M", *map(str, command)], capture_output=True, text=True, **run_options
    )
    seconds = time.perf_counter() - began
    if run.returncode:
        sys.exit(f"{command[0]} failed:\n{run.stderr[-2000:]}")
    return Timing(seconds, int(run.stderr.split()[-1]) / 1024)


def time_call(function):
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak; see proc(5)
    before, began = _peak_megabytes(), time.perf_counter()
    function()
    return Timing(time.perf_counter() - began, _peak_megabytes() - before)


def _peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


@functools.cache
def peak_flops():
    """Of a large float32 matrix product on one core."""
    square = np.ones((2048, 2048), np.float32)
    return 2 * 2048**3 / min(time_call(lambda: square @ square).seconds for _ in range(5))


def share_of_peak(frames, gaussians, dim, timing):
    """Counting only the product that gives the log densities."""
    share = 2 * frames * gaussians * (1 + 2 * dim) / timing.seconds / peak_flops()
    return f"{share:.0%} of this core's {peak_flops() / 1e9:.0f} GFLOPS"


def race(contestants, repeats):
    """The best Timing of each. They take turns, so that a busy moment doesn't fall on one alone."""
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(repeats)]
    return {
        name: min((timings[name] for timings in rounds), key=lambda timing: timing.seconds)
        for name in contestants
    }


def report(work, timings, agreement):
    """The first contestant is twosec."""
    ours = next(iter(timings.values())).seconds
    rows = [
        (name, f"{timing.seconds:.3f}", f"{timing.seconds / ours:.1f}", f"{timing.megabytes:.0f}")
        for name, timing in timings.items()
    ]
    table = Table((work, "seconds", "x twosec's", "peak MB"), rows)
    print(table.as_text(), agreement, "", sep="\n", flush=True)
