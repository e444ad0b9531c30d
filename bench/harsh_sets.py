#!/usr/bin/env python3
"""Copy a set of WAV files through each of the harsh conditions of docs/command.md, with SoX and FFmpeg.

Training simulates its own effects, and never runs these.

Example: bench/harsh_sets.py clean-set harsh-sets
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

FFMPEG = ["ffmpeg", "-v", "error", "-y", "-i"]
CODECS = {
    "codec2_700": ("c2", "-ar 8000 -c:a libcodec2 -mode 700C"),
    "codec2_3200": ("c2", "-ar 8000 -c:a libcodec2 -mode 3200"),
    "g723": ("tco", "-ar 8000 -c:a g723_1 -b:a 6300 -f g723_1"),
    "dfpwm": ("wav", "-ar 16000 -c:a dfpwm"),
    "aac8k": ("m4a", "-c:a aac -b:a 8k"),
}
FILTERS = {
    "whisper": "afftfilt=real='hypot(re,im)*cos((random(0)*2-1)*2*3.14)'"
    ":imag='hypot(re,im)*sin((random(1)*2-1)*2*3.14)':win_size=128:overlap=0.8",
    "ssb": "afreqshift=shift=120,highpass=300,lowpass=2700",
    "chorus": "chorus=0.6:0.9:50|60:0.4|0.32:0.25|0.4:2|1.3",
    "fast": "atempo=1.6",
    "pipe": "aecho=0.8:0.7:3|6|9:0.8|0.6|0.45",
}


def commands(name, source, copy, scratch):
    if name in FILTERS:
        return [[*FFMPEG, source, "-af", FILTERS[name], copy]]
    if name in CODECS:
        suffix, options = CODECS[name]
        coded = scratch / f"coded.{suffix}"
        return [[*FFMPEG, source, *options.split(), coded], [*FFMPEG, coded, "-c:a", "pcm_s16le", copy]]
    sox, coded = ["sox", "-V1", "-R"], scratch / f"coded.{name}"
    return [[*sox, source, "-r", "8000", coded], [*sox, coded, "-b", "16", copy]]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clean", type=Path)
    parser.add_argument("out", type=Path, help="gets a folder for each condition")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("lpc10", *CODECS, *FILTERS):
            for source in sorted(options.clean.resolve().rglob("*.wav")):
                copy = options.out.resolve() / name / source.relative_to(options.clean.resolve())
                copy.parent.mkdir(parents=True, exist_ok=True)
                for command in commands(name, source, copy, Path(scratch)):
                    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
