#!/usr/bin/env python3
"""Gather the results of egs/vowels into results.csv and report.html.

Example: local/report.py exp/results/* exp/results.csv exp/report.html
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputFile
from twosec.recipes.vowels.report import gain_tables, main_results, vowels_page
from twosec.report.findings import gather
from twosec.report.publish import publish


@report_tool
def main(result_dirs: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(result_dirs)
    summary = publish(vowels_page(findings), findings, results_csv, report_html)
    return "\n\n".join(
        [summary, *(table.as_text() for table in gain_tables(main_results(findings)).values())]
    )
