"""Tables of cross-validated results, for any recipe's report."""

from collections.abc import Sequence

from twosec.io.formats.results import Result, select
from twosec.pipeline.cross_validation_results import GAIN
from twosec.report.page import Table
from twosec.report.publish import figure_text, interval_text


def gain_table(results: Sequence[Result], protocol: str) -> Table:
    """How much of each baseline's error goes, and the paired difference in accuracy."""

    def key(one: Result) -> tuple[str, str, str]:
        return one.test_set, one.system, one.get("baseline")

    gains = select(results, experiment=GAIN, protocol=protocol)
    cuts = {
        key(one): (figure_text(one.value), interval_text(one))
        for one in select(gains, metric="error_reduction")
    }
    rows = [
        (*key(one), *cuts.get(key(one), ("", "")), figure_text(one.value), interval_text(one))
        for one in select(gains, metric="accuracy_difference")
    ]
    figures = ("errors cut, %", "95 % interval", "accuracy gained", "95 % interval")
    return Table(("test set", "system", "against the best", *figures), rows, labels=3)
