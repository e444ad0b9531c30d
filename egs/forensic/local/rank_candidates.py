#!/usr/bin/env python3
"""Weigh the questioned call against each of the truth's speakers, or else against each cluster.

Example: local/rank_candidates.py data/speech exp/{calibration,comparison,evidence,questioned.csv}
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import counted
from twosec.io.output import OutputDir, OutputFile
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.comparison import Comparison
from twosec.recipes.forensic.evidence import rank_candidates, value_text, write_evidence
from twosec.recipes.forensic.truth import prepared_truth
from twosec.recipes.forensic.validation import read_validations


@tool
def main(
    speech_dir: Path,
    calibration: Path,
    comparison: Path,
    out_dir: OutputDir,
    questioned_csv: OutputFile,
    *,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
) -> str:
    (validation,) = read_validations(calibration)
    ranked = rank_candidates(
        Case.read(speech_dir), Comparison.load(comparison), validation, prepared_truth(truth)
    )
    write_evidence(ranked, "candidate", bool(validation.calibrations), out_dir.path, questioned_csv.path)
    if not ranked:
        return "there is no questioned call"
    best = f"{'speaker' if truth else 'cluster'} {ranked[0].candidate} ({value_text(ranked[0])})"
    return f"{best} is first of {counted(len(ranked), 'candidate')} in {questioned_csv.final}"
