"""Tables of cross-validated results, for any recipe's report."""

from collections.abc import Sequence

from twosec.io.formats.results import Result, select
from twosec.pipeline.cross_validation_results import GAIN
from twosec.report.page import Table
from twosec.report.tables import figure_text, interval_text, marked_columns


def gain_table(results: Sequence[Result], protocol: str) -> Table:
    """How much of each baseline's error goes, and the paired difference in accuracy."""
    gains = select(results, experiment=GAIN, protocol=protocol)
    marks = marked_columns(gains)

    def key(result: Result) -> tuple[str, ...]:
        return result.test_set, result.system, result.get("baseline"), *map(result.get, marks)

    cuts = {
        key(result): (figure_text(result.value), interval_text(result))
        for result in select(gains, metric="error_reduction")
    }
    rows = [
        (*key(result), *cuts.get(key(result), ("", "")), figure_text(result.value), interval_text(result))
        for result in select(gains, metric="accuracy_difference")
    ]
    figures = ("errors cut, %", "95 % interval", "accuracy gained", "95 % interval")
    return Table(("test set", "system", "against the best", *marks, *figures), rows, labels=3 + len(marks))
