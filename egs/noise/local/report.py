#!/usr/bin/env python3
"""Gather the recipe's results into results.csv and report.html, and print the paper's table beside ours.

FOLDERS are the evaluations, and the log folders of scoring, which say why any test was left out.

Example: local/report.py exp/results/* exp/paper/scoring/* exp/results.csv exp/report.html
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.recipes.noise.report import noise_page, noise_summary
from twosec.report.findings import gather
from twosec.report.publish import publish


@report_tool
def main(folders: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(folders)
    headline = publish(noise_page(findings), findings, results_csv, report_html)
    return f"{headline}\n\n{noise_summary(findings.results)}"
