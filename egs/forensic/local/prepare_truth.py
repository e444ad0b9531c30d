#!/usr/bin/env python3
"""Read a CSV file of who speaks in which call, and check it against the case.

Example: local/prepare_truth.py data/case data/chosen truth.csv data/truth
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.truth import prepare_truth


@tool
def main(case_dir: Path, voices_dir: Path, truth_csv: Path, out_dir: OutputDir) -> str:
    return prepare_truth(case_dir, voices_dir, truth_csv, out_dir)
