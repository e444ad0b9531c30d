#!/usr/bin/env python3
"""Gather the recipe's results into results.csv and report.html, and print the paper's table beside ours.

FOLDERS are the evaluations, and the log folders of scoring, which say why any test was left out.

Example: local/report.py exp/results/* exp/paper/scoring/* exp/results.csv exp/report.html
"""

from dataclasses import replace
from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputFile
from twosec.io.results import RESULTS
from twosec.report.noise import noise_page, noise_summary
from twosec.report.publish import gather, publish


@tool
def main(folders: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(folders)
    logs = [folder for folder in folders if not (folder / RESULTS).exists()]
    everything = replace(findings, folders=[*findings.folders, *logs])
    headline = publish(noise_page(findings), everything, results_csv, report_html)
    return f"{headline}\n\n{noise_summary(findings.results)}"
