"""Tables of cross-validated results, for any recipe's report."""

from collections.abc import Sequence

from twosec.io.formats.results import Result, select
from twosec.pipeline.cross_validation_results import GAIN
from twosec.report.page import Table
from twosec.report.tables import finding, interval_text, marked_columns, sorted_table


def gain_table(results: Sequence[Result], protocol: str) -> Table:
    """The paired difference in accuracy, and how much of each baseline's error goes."""
    gains = select(results, experiment=GAIN, protocol=protocol)
    marks = marked_columns(gains)

    def key(result: Result) -> tuple[str, ...]:
        return result.test_set, result.system, result.get("baseline"), *map(result.get, marks)

    cuts = {
        key(cut): f"{cut.value:.0f} ({cut.low:.0f} to {cut.high:.0f})"
        for cut in select(gains, metric="error_reduction")
    }
    rows = []
    for gain in select(gains, metric="accuracy_difference"):
        # Short of a clear gain, the share's interval can run to minus hundreds, and says nothing.
        cut = cuts.get(key(gain), "") if gain.low > 0 else ""
        rows.append((*key(gain), finding(gain), f"{gain.value:+.2f}", interval_text(gain), cut))
    labels = ("test set", "system", "against the best", *marks, "finding")
    return sorted_table((*labels, "points gained", "95 % interval", "errors cut, %"), rows, len(labels))
