"""The report that compares systems against each kind of non-target."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from twosec.io.formats.results import Result, distinct, read_csv, select
from twosec.recipes.passphrase.scores import WEIGHT_LABELS, WEIGHTS
from twosec.report.figures import saved_plots
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import finding, headline_table, interval_text, sorted_table
from twosec.report.terms import conf_terms

TERMS = {
    "impostor_correct": "targets against another speaker who says the right phrase",
    "target_wrong": "targets against the right speaker saying another phrase",
    "impostor_wrong": "targets against another speaker saying another phrase",
    "fused": "the other systems together, accepting only what is unlike every kind of non-target",
}
PLOTS = {
    "det": "Misses against false alarms, at every threshold. Bands are 95 % intervals of the misses.",
    "scores": "Scores of targets and of these non-targets.",
}


def passphrase_page(findings: Findings) -> Page:
    page = Page("Verifying a passphrase", findings.source)
    page.terms |= conf_terms(Path("conf/systems").absolute()) | TERMS
    page.text(
        "A model is one speaker saying one phrase. No speaker is in the background of the systems that test "
        "them, and the weights of the fusion come from other speakers' trials."
    )
    page.table(headline_table(findings.results))
    for remark in remarks(findings):
        page.text(remark)
    for folder in findings.folders:
        page.heading(folder.name)
        _differences(page, select(findings.results, test_set=folder.name, metric="eer_difference"))
        for name, plot in saved_plots(folder).items():
            if name in PLOTS:
                page.plot(plot, f"{name}_{folder.name}", PLOTS[name])
    for name, rows in _weights(findings).items():
        table = Table(list(rows[0]), [list(row.values()) for row in rows], labels=2)
        page.listing(table, f"The weights of {name}")
    return page


def remarks(findings: Findings) -> Iterator[str]:
    results = findings.results
    paired = select(results, system="hmm", metric="eer_difference")
    if verdicts := [f"{finding(result) or 'untested'} on {result.test_set}" for result in paired]:
        yield f"Against {paired[0].get('baseline')}, hmm is {', '.join(verdicts)}."
    for name, rows in _weights(findings).items():
        yield f"{name} is made of {', '.join(column for column in rows[0] if column not in WEIGHT_LABELS)}."
    if not any(system.startswith("neural") for system in distinct(results, "system")):
        yield "neural was left out, as it needs a network; give --network an ONNX file to add it."


def _weights(findings: Findings) -> dict[str, list[dict[str, str]]]:
    """By the name of each fused system."""
    files = (folder / WEIGHTS for folder in findings.logs)
    return {path.parents[1].name: read_csv(path) for path in files if path.exists()}


def _differences(page: Page, paired: Sequence[Result]) -> None:
    if paired:
        rows = [(row.system, finding(row), f"{row.value:+.2f}", interval_text(row)) for row in paired]
        table = sorted_table(("system", "finding", "difference", "95 % interval"), rows, labels=2)
        page.table(table, f"EER in points above {paired[0].get('baseline')}, on the same trials.")
