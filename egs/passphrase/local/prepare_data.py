#!/usr/bin/env python3
"""Part a corpus's speakers into two folds, and write each fold's data directories and the trial lists.

Example: local/prepare_data.py /path/to/recordings data
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.recipes.passphrase.corpus import read_takes
from twosec.recipes.passphrase.protocol import write_protocol


@tool
def main(
    corpus: Path,
    out_dir: OutputDir,
    *,
    background: Annotated[Path | None, "a data directory of other speakers, to train on as well"] = None,
    seed: Annotated[int, "fixes the folds"] = 0,
) -> str:
    others = read_data_dir(background) if background else None
    return write_protocol(read_takes(corpus.absolute()), others, seed, out_dir.path)
