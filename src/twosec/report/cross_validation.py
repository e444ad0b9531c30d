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

    cuts = {key(result): _errors_cut(result) for result in select(gains, metric="error_reduction")}
    rows = [
        (*key(gain), finding(gain), f"{gain.value:+.2f}", interval_text(gain), cuts.get(key(gain), ""))
        for gain in select(gains, metric="accuracy_difference")
    ]
    labels = ("test set", "system", "against the best", *marks, "finding")
    return sorted_table((*labels, "points gained", "95 % interval", "errors cut, %"), rows, len(labels))


def _errors_cut(reduction: Result) -> str:
    """A share of the baseline's errors has no useful bound if resampling can leave it next to none."""
    if not reduction.low >= -100:
        return "too few errors"
    return f"{reduction.value:.0f} ({reduction.low:.0f} to {reduction.high:.0f})"
