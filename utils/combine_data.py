#!/usr/bin/env python3
"""Join data directories. As in Kaldi, the new one is named first.

Example: utils/combine_data.py data/all data/train data/test
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.data.directory import combine
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir


@tool
def main(out_dir: OutputDir, data_dir: list[Path]) -> str:
    parts = [read_data_dir(folder) for folder in data_dir]
    data = combine(parts)
    data.write(out_dir.path)
    lost = sorted({name for part in parts for name in part.tables} - set(data.tables))
    return f"{data} in {out_dir.final}" + (f"; left out {', '.join(lost)}, which some lack" if lost else "")
