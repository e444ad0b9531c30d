#!/usr/bin/env python3
"""Measure each calibration that was used and, given the truth, the calls' accuracy, Cllr and clusters.

Example: local/evaluate.py --comparison exp/comparison exp/calibration exp/evidence exp/results/twosec
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import counted
from twosec.io.formats.results import RESULTS, write_results
from twosec.io.output import OutputDir
from twosec.recipes.forensic.comparison import Comparison
from twosec.recipes.forensic.evidence import read_evidence
from twosec.recipes.forensic.results import CaseResults, used_calibrations
from twosec.recipes.forensic.truth import prepared_truth
from twosec.recipes.forensic.validation import read_validations


@tool
def main(
    calibration: Path,
    evidence: Path,
    out_dir: OutputDir,
    settings: CaseResults,
    *,
    comparison: Annotated[Path | None, "the folder that local/compare.py wrote"] = None,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
) -> str:
    calls = Comparison.load(comparison) if comparison else None
    results = settings.of_calls(calls, prepared_truth(truth)) if calls else []
    used = used_calibrations(read_evidence(evidence), calls)
    results += settings.of_validations(read_validations(calibration), used)
    write_results(out_dir.path / RESULTS, results)
    return f"{counted(len(results), 'figure')} in {out_dir.final}"
