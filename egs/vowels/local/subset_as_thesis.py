#!/usr/bin/env python3
"""Keep as much of KIND vocalset or hillenbrand as the thesis had: five vowels, once each.

That is 4 women and 4 men singing, or 27 children, 11 women and 6 men speaking; the first ids are taken.

Example: local/subset_as_thesis.py vocalset data/all data/thesis_size
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.recipes.vowels.corpus import thesis_sized


@tool
def main(kind: str, data_dir: Path, out_dir: OutputDir) -> str:
    data = thesis_sized(kind, read_data_dir(data_dir))
    data.write(out_dir.path)
    return f"{data} in {out_dir.final}"
