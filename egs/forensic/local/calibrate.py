#!/usr/bin/env python3
"""Calibrate on a case's reference, validate leaving speakers out, and find what the validation covers.

Example: local/calibrate.py --supervectors exp/feats/vectors data/speech data/matched exp/calibration
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.pairings import VectorsOption, read_pairings
from twosec.recipes.forensic.validation import calibrate_case


@tool
def main(
    speech_dir: Path,
    matched_dir: Path,
    out_dir: OutputDir,
    *,
    supervectors: VectorsOption = None,
    network_vectors: VectorsOption = None,
) -> str:
    case = Case.read(speech_dir)
    return calibrate_case(case, read_pairings(case, matched_dir, supervectors, network_vectors), out_dir.path)
