#!/usr/bin/env python3
"""Weigh each questioned recording against the known ones.

Example: local/weigh_questioned.py --supervectors exp/feats/vectors data/{speech,matched} \\
           exp/{calibration,evidence,questioned.csv}
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.errors import counted
from twosec.io.output import OutputDir, OutputFile
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.evidence import value_text, weigh_known, write_evidence
from twosec.recipes.forensic.pairings import VectorsOption, read_pairings
from twosec.recipes.forensic.validation import read_validations


@tool
def main(
    speech_dir: Path,
    matched_dir: Path,
    calibration: Path,
    out_dir: OutputDir,
    questioned_csv: OutputFile,
    *,
    supervectors: VectorsOption = None,
    network_vectors: VectorsOption = None,
) -> str:
    case = Case.read(speech_dir)
    pairings = read_pairings(case, matched_dir, supervectors, network_vectors)
    weighed = weigh_known(case, pairings, read_validations(calibration))
    write_evidence(
        weighed, "questioned", any(row.calibration for row in weighed), out_dir.path, questioned_csv.path
    )
    lines = [f"  {row.questioned}: {value_text(row)}" for row in weighed]
    return "\n".join([f"{counted(len(weighed), 'questioned recording')} in {questioned_csv.final}", *lines])
