#!/usr/bin/env python3
"""Gather the results of egs/vowels into results.csv and report.html.

Example: local/report.py exp/results/* exp/results.csv exp/report.html
"""

from dataclasses import replace
from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.formats.results import COLUMNS, distinct, select
from twosec.io.output import OutputFile
from twosec.pipeline.cross_validation import THESIS_PROTOCOL
from twosec.report.cross_validation import gain_table
from twosec.report.page import Page, Table
from twosec.report.publish import gather, headline_table, pivot, publish

LAYOUT = (("test_set", "system"), "classifier")
THESIS_TABLES = Table(
    ("The thesis's own corpora, NNge", "MFCC", "NRD", "MFCC+NRD"),
    [("sung (table 4.3)", 96.9, 94.1, 98.4), ("spoken (table 4.5)", 82, 76, 89)],
)


@report_tool
def main(result_dirs: list[Path], results_csv: OutputFile, report_html: OutputFile) -> str:
    findings = gather(result_dirs)
    # Runs that differ in one conf share the systems that don't use it.
    identity = (*COLUMNS[:4], "classifier", "protocol", "baseline")
    results = list({tuple(map(one.get, identity)): one for one in findings.results}.values())
    honest = [name for name in distinct(results, "experiment") if name.startswith("leave_one_")]
    gains = [gain_table(results, protocol) for protocol in honest]

    page = Page("Vowels: what the phase adds", findings.source)
    page.heading("No recording is split")
    page.text(
        "Each vowel is left out in turn (each speaker, when the vowel is the target), and each test gets "
        "one decision. a+b joins features; a+b fused averages their scores. Intervals resample speakers."
    )
    page.table(headline_table(results))
    for protocol, gain in zip(honest, gains, strict=True):
        page.table(gain, "Paired gains over the baseline with its best classifier")
        accuracies = select(results, experiment=protocol, metric="accuracy")
        page.table(pivot(accuracies, *LAYOUT), f"Accuracy, %: {protocol.replace('_', ' ')}")
    for folder in findings.folders:
        page.plot((folder / "confusion.svg").read_text(encoding="utf-8"), folder.name)

    page.heading("The thesis's protocol")
    page.text(
        "Ten-fold cross-validation over frames. Overlapping frames of one recording are on both sides, so "
        "it measures recognising the recording. mfcc13, nrd14 and nrd5 are the thesis's features."
    )
    thesis = pivot(select(results, experiment=THESIS_PROTOCOL, metric="accuracy"), *LAYOUT)
    page.table(thesis, "Frame accuracy, %")
    page.table(THESIS_TABLES)
    printed = publish(page, replace(findings, results=results), results_csv, report_html)
    return "\n\n".join([printed, *(gain.as_text() for gain in gains)])
