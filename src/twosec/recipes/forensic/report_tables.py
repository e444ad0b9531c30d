"""Result rows as a table that a court can read."""

from collections.abc import Callable, Sequence

from twosec.io.formats.results import Result
from twosec.recipes.forensic.wording import METRICS
from twosec.report.page import Table
from twosec.report.tables import figure_text, interval_text


def figures_table(results: Sequence[Result], method: Callable[[Result], str] | None = None) -> Table:
    rows = [
        (
            *([method(result)] if method else []),
            METRICS[result.metric],
            f"{result.value:.0f}" if result.metric == "count" else figure_text(result.value),
            interval_text(result),
            result.trials,
        )
        for result in results
    ]
    labels = ["Method", "Figure"] if method else ["Figure"]
    return Table([*labels, "Value", "95 % interval", "Trials"], rows, len(labels))
