#!/usr/bin/env python3
"""Gather the evaluations into results.csv and report.html, and print the headline.

FOLDERS are the evaluations, and the log folders of scoring, which say why any test was left out.

Example: local/report.py exp/results/* exp/best/scoring/* exp/results.csv exp/report.html
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.report.findings import gather
from twosec.report.publish import publish
from twosec.report.systems import systems_page


@report_tool
def main(folders: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(folders)
    return publish(
        systems_page(findings, "Speaker recognition from two seconds"), findings, results_csv, report_html
    )
