#!/usr/bin/env python3
"""Check lists of pairs against a tree of SPEAKER/VIDEO/FILE, and write their data directories.

Example: local/prepare_data.py --trials veri_test2.txt /path/to/voxceleb1 data
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.recipes.voxceleb.data import PairSettings, prepare_pairs


@tool
def main(
    corpus: Path,
    out_dir: OutputDir,
    settings: PairSettings,
    jobs: Jobs,
    *,
    trials: Annotated[Path | None, "a list, or a folder of .txt lists; else the corpus's own"] = None,
    background: Annotated[Path | None, "a tree to train on; else the corpus"] = None,
) -> str:
    return prepare_pairs(corpus.absolute(), trials, background, settings, out_dir.path, jobs)
