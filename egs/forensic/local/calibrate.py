#!/usr/bin/env python3
"""Calibrate on a case's reference population, validate leaving speakers out, and find the bounds.

Example: local/calibrate.py data/speech exp/feats/vectors exp/calibration
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.archive import Archive
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.comparison import calibrate_case


@tool
def main(case_dir: Path, vectors: Path, out_dir: OutputDir) -> str:
    return calibrate_case(Case.read(case_dir), Archive(vectors), out_dir.path)
