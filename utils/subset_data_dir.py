#!/usr/bin/env python3
"""Copy part of a data directory: listed speakers or utterances, one sex, or a seeded random choice.

Example: utils/subset_data_dir.py --gender m --speakers 20 data/train data/train_20_men
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.data.subset import SubsetSettings, subset
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    settings: SubsetSettings,
    *,
    spk_list: Annotated[Path | None, "keep the speakers in this file, one a line"] = None,
    utt_list: Annotated[Path | None, "keep the utterances in this file, one a line"] = None,
) -> str:
    kept = subset(read_data_dir(data_dir), settings, spk_list, utt_list)
    kept.write(out_dir.path)
    return f"{kept} in {out_dir.final}"
