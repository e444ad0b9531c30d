#!/usr/bin/env python3
"""Write the examiner's report and results.csv, and print the headline.

Example: local/report.py model/calls.npz data/{case,speech} exp/{calibration,comparison} exp/results/* \\
           exp/results.csv exp/report.html
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.pipeline.screening import read_quality
from twosec.recipes.forensic.case import INPUTS, Case, prepared_truth
from twosec.recipes.forensic.comparison import Comparison, read_calibrations
from twosec.recipes.forensic.report import CaseReport
from twosec.report.findings import gather
from twosec.report.publish import publish


@report_tool
def main(
    system_file: Path,
    case_dir: Path,
    speech_dir: Path,
    calibration: Path,
    comparison: Path,
    results: list[Path],
    results_csv: OutputFile,
    report_html: OutputFile,
    *,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
    truth_file: Annotated[Path | None, "the file that it read, for its checksum"] = None,
) -> str:
    findings = gather(results)
    report = CaseReport(
        Case.read(speech_dir),
        read_quality(speech_dir),
        read_calibrations(calibration),
        Comparison.load(comparison),
        prepared_truth(truth),
        findings,
    )
    page = report.page(case_dir / INPUTS, [path for path in (truth_file, system_file) if path])
    return publish(page, findings, results_csv, report_html)
