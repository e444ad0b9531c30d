#!/usr/bin/env python3
"""Gather the evaluations into results.csv and report.html, and print the headline.

FOLDERS are the evaluations, the systems' scores, and the log folders of scoring.

Example: local/report.py exp/results/* exp/*/scores exp/fold*/*/scoring/test exp/results.csv exp/report.html
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.recipes.passphrase.report import passphrase_page, remarks
from twosec.report.findings import gather
from twosec.report.publish import publish


@report_tool
def main(folders: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(folders)
    summary = publish(passphrase_page(findings), findings, results_csv, report_html)
    return "\n\n".join([summary, *remarks(findings)])
