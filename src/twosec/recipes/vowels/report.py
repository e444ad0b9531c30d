"""The report of egs/vowels: what NRD adds to MFCC, and the thesis's tables 4.3 and 4.5 beside ours."""

from collections.abc import Sequence

from twosec.io.formats.results import Result, distinct, select
from twosec.pipeline.cross_validation import THESIS_PROTOCOL, is_short_test
from twosec.report.cross_validation import gain_table
from twosec.report.figures import Plot
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.publish import add_summary
from twosec.report.tables import pivot

LAYOUT = (("test_set", "system"), "classifier")
THESIS_TABLES = Table(
    ("The thesis's corpora, NNge", "MFCC", "NRD", "MFCC+NRD"),
    [("sung (table 4.3)", 96.9, 94.1, 98.4), ("spoken (table 4.5)", 82, 76, 89)],
)


def gain_tables(results: Sequence[Result]) -> dict[str, Table]:
    """By protocol, for those that split no recording."""
    return {
        protocol: gain_table(results, protocol)
        for protocol in distinct(results, "experiment")
        if protocol.startswith("leave_one_") and not is_short_test(protocol)
    }


def vowels_page(findings: Findings) -> Page:
    results, page = findings.results, Page("Vowels: what the phase adds", findings.source)
    page.heading("No recording is split")
    page.text(
        "Each vowel is left out in turn (each speaker, when the vowel is the target), and each test gets "
        "one decision. a+b joins features; a+b fused averages their scores. Intervals resample speakers."
    )
    add_summary(page, findings)
    for protocol, gains in gain_tables(results).items():
        page.table(gains, "Paired gains over the baseline with its best classifier")
        accuracies = select(results, experiment=protocol, metric="accuracy")
        page.table(pivot(accuracies, *LAYOUT), f"Accuracy, %: {protocol.replace('_', ' ')}")
    for folder in findings.folders:
        page.plot(Plot.load(folder, "confusion"), f"confusion_{folder.name}", folder.name)

    page.heading("The thesis's protocol")
    page.text(
        "Ten-fold cross-validation over frames. Overlapping frames of one recording are on both sides, so "
        "it measures recognising the recording. mfcc13, nrd14 and nrd5 are the thesis's features."
    )
    accuracies = select(results, experiment=THESIS_PROTOCOL, metric="accuracy")
    page.table(pivot(accuracies, *LAYOUT), "Frame accuracy, %")
    page.table(THESIS_TABLES)
    return page
