#!/usr/bin/env python3
"""Measure the validation on the reference and, given the truth, the case's accuracy, Cllr and clusters.

Example: local/evaluate.py --truth data/truth exp/calibration exp/comparison exp/results/twosec
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.formats.results import RESULTS, write_results
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import prepared_truth
from twosec.recipes.forensic.comparison import Comparison, read_calibrations
from twosec.recipes.forensic.results import CaseResults


@tool
def main(
    calibration: Path,
    comparison: Path,
    out_dir: OutputDir,
    settings: CaseResults,
    *,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
) -> str:
    results = settings.of_case(
        Comparison.load(comparison), read_calibrations(calibration), prepared_truth(truth)
    )
    write_results(out_dir.path / RESULTS, results)
    return f"{len(results)} figures in {out_dir.final}"
