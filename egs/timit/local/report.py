#!/usr/bin/env python3
"""Gather the recipe's results into results.csv and report.html, and print the headline.

Example: local/report.py exp/results/* exp/results.csv exp/report.html
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.recipes.timit.report import timit_page
from twosec.report.findings import gather
from twosec.report.publish import publish


@report_tool
def main(results: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(results)
    return publish(timit_page(findings), findings, results_csv, report_html)
