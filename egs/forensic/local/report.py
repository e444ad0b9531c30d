#!/usr/bin/env python3
"""Write the examiner's report and results.csv, and print the headline.

Example: local/report.py --config my/case.conf exp/systems data/{case,speech,matched} \\
           exp/{calibration,evidence} exp/results/* exp/results.csv exp/report.html
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.io.text import NOTES, read_lines
from twosec.pipeline.screening import read_quality
from twosec.recipes.forensic import wording
from twosec.recipes.forensic.case import INPUTS, Case
from twosec.recipes.forensic.comparison import Comparison
from twosec.recipes.forensic.details import CaseDetails
from twosec.recipes.forensic.evidence import read_evidence
from twosec.recipes.forensic.preparation import SOURCE
from twosec.recipes.forensic.report import CaseReport
from twosec.recipes.forensic.report_recordings import add_provenance, add_recordings
from twosec.recipes.forensic.thesis_report import add_thesis_methods
from twosec.recipes.forensic.truth import prepared_truth
from twosec.recipes.forensic.validation import read_validations
from twosec.report.findings import gather
from twosec.report.page import Page
from twosec.report.publish import publish


def lines(*paths: Path) -> list[str]:
    return [line.text for path in paths for line in read_lines(path)]


@report_tool
def main(
    systems: Path,
    case_dir: Path,
    speech_dir: Path,
    matched_dir: Path,
    calibration: Path,
    evidence: Path,
    results: list[Path],
    results_csv: OutputFile,
    report_html: OutputFile,
    settings: CaseDetails,
    *,
    comparison: Annotated[Path | None, "the folder that local/compare.py wrote"] = None,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
    truth_file: Annotated[Path | None, "the file that it read, for its checksum"] = None,
) -> str:
    case, findings = Case.read(speech_dir), gather(results)
    calls = Comparison.load(comparison) if comparison else None
    report = CaseReport(
        case, settings, read_validations(calibration), read_evidence(evidence), calls, prepared_truth(truth)
    )
    page = Page("Forensic voice comparison", lines(case_dir / SOURCE)[0])
    report.add_findings(page, lines(matched_dir / NOTES), lines(calibration / NOTES))
    report.add_validation(page, findings)
    report.add_calls(page)
    add_recordings(page, case, read_quality(speech_dir))
    page.heading("Method")
    for paragraph in wording.METHOD:
        page.text(paragraph)
    add_thesis_methods(page, findings)
    models = map(Path, lines(systems / "network.txt", systems / "supervector.txt"))
    add_provenance(page, case_dir / INPUTS, [*models, *filter(None, [truth_file])])
    return publish(page, findings, results_csv, report_html)
