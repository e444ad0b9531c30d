"""The report that compares systems on a protocol's test sets."""

from collections.abc import Sequence
from pathlib import Path

from twosec.io.formats.results import Result, distinct, select
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import figure_text, headline_table, interval_text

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
    "det": "Misses against false alarms, at every threshold.",
    "scores": "Scores of the same speaker and of others.",
    "confusion": "Who each test was taken for.",
}


def systems_page(findings: Findings) -> Page:
    page = Page("Speaker recognition from two seconds", findings.source)
    page.text(
        "Each system is trained and calibrated on the background speakers alone. Accuracy is the percentage "
        "of tests that name the right enrolled speaker, and EER the rate at which misses equal false alarms. "
        "DCF and Cllr take scores as likelihood ratios, so they mean little for an uncalibrated system. "
        "Intervals come from resampling speakers."
    )
    page.table(headline_table(findings.results))
    for folder in findings.folders:
        _test_set(page, folder, select(findings.results, test_set=folder.name))
    return page


def _test_set(page: Page, folder: Path, results: Sequence[Result]) -> None:
    page.heading(folder.name)
    overall = select(results, experiment="headline") + select(results, experiment="detail")
    page.table(_figures(overall, ["system"]))
    for name, caption in PLOTS.items():
        if (path := folder / f"{name}.svg").exists():
            page.plot(path.read_text(encoding="utf-8"), caption)
    paired = select(results, experiment="paired")
    if paired := [one for one in paired if one.metric in ("accuracy_difference", "eer_difference")]:
        rows = [
            (
                one.system,
                one.metric.partition("_")[0],
                f"{one.value:+.2f}",
                interval_text(one),
                one.get("p_value"),
            )
            for one in paired
        ]
        table = Table(("system", "metric", "difference", "95 % interval", "p"), rows, labels=2)
        page.table(table, f"Points above {paired[0].get('baseline')}, on the same trials.")
    for group in ("sex", "length"):
        if own := select(results, experiment=f"by_{group}"):
            page.details(_figures(own, ["system", group]), f"By {group}")
    if open_set := [one for one in overall if one.metric.startswith("open_set")]:
        lines = [
            (one.system, one.metric.replace("_", " "), figure_text(one.value), interval_text(one))
            for one in open_set
        ]
        page.details(Table(("system", "metric", "value", "95 % interval"), lines, labels=2), "With strangers")


def _figures(results: Sequence[Result], labels: Sequence[str]) -> Table:
    metrics = [metric for metric in COLUMNS if metric in distinct(results, "metric")]
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for one in results:
        digits = 2 if COLUMNS.get(one.metric, "").endswith("%") else 3
        cells.setdefault(tuple(map(one.get, labels)), {})[one.metric] = f"{one.value:.{digits}f}"
    rows = [(*key, *(row.get(metric, "") for metric in metrics)) for key, row in cells.items()]
    return Table([*labels, *(COLUMNS[metric] for metric in metrics)], rows, labels=len(labels))
