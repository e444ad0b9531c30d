#!/usr/bin/env python3
"""Print some options as --name=value, each from the first conf that sets it.

Features that are joined need the same frames, so a recipe reads the framing once and gives it to each tool.

Example: utils/read_options.py frame-length,frame-shift conf/mfcc_kaldi.conf conf/nrd.conf
"""

import sys
from pathlib import Path

from twosec.cli.exits import run_program
from twosec.io.conf import read_conf


def main(names: str, *confs: str) -> None:
    values = {option.name: option.text for conf in reversed(confs) for option in read_conf(Path(conf))}
    print(*(f"--{name}={values[name]}" for name in names.split(",") if name in values))


if __name__ == "__main__":
    run_program(lambda: print(__doc__) if len(sys.argv) < 3 else main(*sys.argv[1:]))
