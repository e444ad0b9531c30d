#!/usr/bin/env python3
"""Gather the evaluations into results.csv and report.html, and print each list's EER and minDCF.

FOLDERS are the evaluations, and the log folders of scoring, which say why any file was left out.

Example: local/report.py exp/results/* exp/ivector/scoring/* exp/results.csv exp/report.html
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.report.findings import gather
from twosec.report.publish import publish
from twosec.report.systems import systems_page


@report_tool
def main(
    folders: list[Path],
    results_csv: OutputFile,
    report_html: OutputFile,
    *,
    p_target: Annotated[float, "the prior that the evaluations were given"] = 0.01,
) -> str:
    findings = gather(folders)
    protocol = (
        "Each trial sets one recording against another. In a test set whose name ends in a length, such as "
        "_2s, the second recording is cut to its middle so many seconds. EER and minDCF are as Kaldi "
        f"computes them, and the prior of a target is {p_target:g}."
    )
    page = systems_page(findings, "Verification of pairs of recordings", protocol)
    return publish(page, findings, results_csv, report_html)
