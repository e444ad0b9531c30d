#!/usr/bin/env python3
"""Make data directories from TIMIT: each speaker's last three sentences test, and the other seven train.

Example: local/prepare_data.py --populations 40 /path/to/TIMIT data/all data/train data/test
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.timit.data import prepare_timit
from twosec.recipes.timit.selection import TimitSelection


@tool
def main(
    corpus: Path,
    all_dir: OutputDir,
    train_dir: OutputDir,
    test_dir: OutputDir,
    settings: TimitSelection,
    *,
    spare: Annotated[OutputDir | None, "a folder for other speakers, to train a UBM on"] = None,
) -> str:
    return prepare_timit(corpus, settings, all_dir, train_dir, test_dir, spare)
