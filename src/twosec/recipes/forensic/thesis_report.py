"""The part of the forensic report that shows the thesis's methods."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np

from twosec.errors import counted
from twosec.io.formats.results import Result, read_csv, select
from twosec.recipes.forensic.plots import scatter_plot
from twosec.recipes.forensic.report_tables import figures_table
from twosec.recipes.forensic.thesis_methods import CLASSES
from twosec.recipes.forensic.thesis_runs import CONFUSIONS, DECISIONS, SCATTER
from twosec.report.conf_comparison import comparison_table
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.publish import COMPARISON_CAPTION

METHODS = {f"thesis_{name.lower()}": f"The thesis's {name}" for name in ("GMM", "NNge", "SVM")}

Rows = list[dict[str, str]]


def add_thesis_methods(page: Page, findings: Findings) -> None:
    if not (folders := [folder for folder in findings.folders if (folder / DECISIONS).exists()]):
        return
    page.heading("Appendix: the methods of Mendes's thesis")
    page.text(
        "These are shown for comparison, and play no part in the findings. They need the truth file, and "
        "use the frames of vowels. On the thesis's own case, its mixtures named 12 % of 17 calls rightly."
    )
    compared = [
        result
        for result in select(findings.results, experiment="headline")
        if result.test_set in ("calls", "pairs")
    ]
    page.table(figures_table(compared, _method), "On the calls, by the truth file")
    if (differences := comparison_table(findings.conf_pairs)).rows:
        page.table(differences, COMPARISON_CAPTION)
    for folder in folders:
        page.text(f"With the confs of {folder.name}:")
        _decisions(page, read_csv(folder / DECISIONS))
        if (folder / CONFUSIONS).exists():
            _confusions(page, read_csv(folder / CONFUSIONS))
            _scatter(page, folder / SCATTER)


def _method(result: Result) -> str:
    return ", ".join([METHODS.get(result.system, result.system), *map(str, result.parameters.values())])


def _decisions(page: Page, rows: Rows) -> None:
    favourite, count = Counter(row["decided"] for row in rows).most_common(1)[0] if rows else ("nobody", 0)
    cells = [(row["recording"], row["speaker"] or "questioned", row["decided"]) for row in rows]
    page.details(
        Table(("Call", "Speaker", "Decided"), cells, labels=3),
        f"A GMM a speaker, leaving each call out: {count} of {counted(len(rows), 'call')} "
        f"went to {favourite}",
    )


def _confusions(page: Page, rows: Rows) -> None:
    header = [f"as {name}, %" for name in CLASSES]
    page.table(
        Table(
            ("Classifier", "Speakers", "Vectors of", *header), _shares(rows, ("system", "speakers")), labels=3
        ),
        "Two calls, a and b, and a background without their speakers, in ten-fold cross-validation, over all "
        "the pairs. A classifier that recognised the voice, and not the call, would confuse a with b when "
        "they share a speaker.",
    )
    each = _shares(rows, ("system", "speakers", "call_a", "call_b"))
    page.details(
        Table(("Classifier", "Speakers", "Call a", "Call b", "Vectors of", *header), each, labels=5),
        "Each pair's matrix",
    )


def _shares(rows: Rows, by: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The 3 x 3 matrices, summed where those columns agree, with each line as percentages."""
    lines = []
    for key, group in itertools.groupby(rows, lambda row: [row[column] for column in by]):
        counts = (
            np.array([[int(row[name]) for name in CLASSES] for row in group]).reshape(-1, 3, 3).sum(axis=0)
        )
        shares = 100 * counts / counts.sum(axis=1, keepdims=True)
        lines += [
            (METHODS.get(key[0], key[0]), *key[1:], true, *(f"{share:.0f}" for share in line))
            for true, line in zip(CLASSES, shares, strict=True)
        ]
    return lines


def _scatter(page: Page, path: Path) -> None:
    rows = read_csv(path)
    _, x, y = rows[0]
    classes = {
        name: np.array([(row[x], row[y]) for row in group], float)
        for name, group in itertools.groupby(rows, lambda row: row["class"])
    }
    page.plot(
        scatter_plot(classes, x, y),
        "scatter",
        "The vectors of the first of those pairs, on two cepstral coefficients.",
    )
