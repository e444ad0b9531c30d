"""The report that compares systems on a protocol's test sets."""

from collections.abc import Sequence
from pathlib import Path

from twosec.io.formats.results import Result, distinct, select
from twosec.report.figures import saved_plots
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import figure_text, finding, headline_table, interval_text, sorted_table
from twosec.report.terms import conf_terms

COLUMNS = {
    "accuracy": "accuracy, %",
    "top5_accuracy": "top 5, %",
    "eer": "EER, %",
    "min_dcf": "minDCF",
    "actual_dcf": "DCF",
    "cllr": "Cllr",
    "min_cllr": "minCllr",
}
PLOTS = {
    "det": "Misses against false alarms, at every threshold. Bands are 95 % intervals of the misses.",
    "scores": "Scores of the same speaker and of others.",
    "confusion": "Who each test was taken for.",
}


def systems_page(findings: Findings, title: str, protocol: str = "") -> Page:
    """`protocol` is a paragraph on how the figures were taken."""
    page = Page(title, findings.source)
    page.terms |= conf_terms("systems")
    if protocol:
        page.text(protocol)
    page.text(
        "Each system is trained and calibrated on the background speakers alone. DCF and Cllr take scores as "
        "likelihood ratios, so they mean little for an uncalibrated system."
    )
    page.table(headline_table(findings.results))
    for folder in findings.folders:
        _test_set(page, folder, select(findings.results, test_set=folder.name))
    return page


def _test_set(page: Page, folder: Path, results: Sequence[Result]) -> None:
    page.heading(folder.name)
    overall = select(results, experiment="headline") + select(results, experiment="detail")
    page.table(_figures(overall, ["system"]))
    plots = saved_plots(folder)
    for name in (name for name in PLOTS if name in plots):
        page.plot(plots[name], f"{name}_{folder.name}", PLOTS[name])
    paired = select(results, experiment="paired")
    if paired := [result for result in paired if result.metric in ("accuracy_difference", "eer_difference")]:
        rows = [
            (
                result.metric.partition("_")[0],
                result.system,
                finding(result),
                f"{result.value:+.2f}",
                interval_text(result),
                f"{float(result.get('p_value') or 'nan'):.3f}",
            )
            for result in paired
        ]
        table = sorted_table(("metric", "system", "finding", "difference", "95 % interval", "p"), rows, 3)
        page.table(table, f"Points above {paired[0].get('baseline')}, on the same trials.")
    for group in ("sex", "length"):
        if grouped := select(results, experiment=f"by_{group}"):
            page.details(_figures(grouped, ["system", group]), f"By {group}")
    if open_set := [result for result in overall if result.metric.startswith("open_set")]:
        lines = [
            (result.system, result.metric.replace("_", " "), figure_text(result.value), interval_text(result))
            for result in open_set
        ]
        page.details(
            sorted_table(("system", "metric", "value", "95 % interval"), lines, labels=2), "With strangers"
        )


def _figures(results: Sequence[Result], labels: Sequence[str]) -> Table:
    metrics = [metric for metric in COLUMNS if metric in distinct(results, "metric")]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for result in results:
        digits = 2 if COLUMNS.get(result.metric, "").endswith("%") else 3
        cells.setdefault(tuple(map(result.get, labels)), {})[result.metric] = f"{result.value:.{digits}f}"
    rows = [(*key, *(row.get(metric, "") for metric in metrics)) for key, row in cells.items()]
    return sorted_table([*labels, *(COLUMNS[metric] for metric in metrics)], rows, labels=len(labels))
