"""The files and the printed summary of an evaluation."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from twosec.io.formats.results import SUMMARY_EXPERIMENTS, Result, save_results, write_csv
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.pipeline.evaluate import HEADLINE_METRICS, Evaluation
from twosec.pipeline.features import skipped_remark
from twosec.report.figures import plot_title
from twosec.report.score_plots import CONFUSION_COLUMNS, confusion_plot, confusion_rows, det_plot, score_plot


def write_evaluation(evaluation: Evaluation, test_set: str, source: str, out: OutputDir, plots: bool) -> str:
    """Write the tables and plots, and return the summary."""
    scored, results = evaluation.scored, evaluation.results(test_set, source)
    save_results(out.path, results)
    write_skipped(out.path, scored.unscored)
    if evaluation.confusions:
        write_csv(out.path / "confusion.csv", CONFUSION_COLUMNS, confusion_rows(evaluation.confusions))
    if plots:
        _write_plots(evaluation, results, plot_title(test_set, source), out.path)

    targets = np.count_nonzero(scored.trials.values)
    summary = f"{len(scored.trials)} trials, {targets} of them targets, in {out.final}"
    if evaluation.settings.identify and not evaluation.rankings:
        summary += "; identification needs every test scored against every model"
    if scored.unlisted:
        summary += f"; {scored.unlisted} scores belong to no trial"
    lines = [_system_line([row for row in results if row.system == system]) for system in scored.scores]
    return "\n".join([summary + skipped_remark(scored.unscored, out), *lines])


def _write_plots(evaluation: Evaluation, results: Sequence[Result], title: str, folder: Path) -> None:
    scores, is_target = evaluation.scored.scores, evaluation.scored.trials.values
    overall = [result for result in results if result.experiment in (*SUMMARY_EXPERIMENTS, "detail")]
    eers, accuracies = (
        {result.system: result for result in overall if result.metric == metric}
        for metric in ("eer", "accuracy")
    )
    det_plot({system: evaluation.det_curve(system) for system in scores}, title).save(folder, "det")
    score_plot(scores, is_target, eers, title).save(folder, "scores")
    if accuracies:
        confusion_plot(evaluation.confusions, accuracies, title).save(folder, "confusion")


def _system_line(results: Sequence[Result]) -> str:
    parts = []
    for result in results:
        overall = result.experiment in (*SUMMARY_EXPERIMENTS, "detail")
        if overall and result.metric in HEADLINE_METRICS:
            interval = "" if math.isnan(result.low) else f" ({result.low:.2f} to {result.high:.2f})"
            parts.append(f"{result.metric} {result.value:.2f} %{interval}")
        elif overall and result.metric in ("min_dcf", "cllr", "min_cllr"):
            parts.append(f"{result.metric} {result.value:.3f}")
        elif result.metric == "eer_difference":
            p_value = float(result.get("p_value"))
            test = "" if math.isnan(p_value) else f" (p = {p_value:.3f})"
            parts.append(f"eer {result.value:+.2f} against {result.get('baseline')}{test}")
    return f"  {results[0].system}: {', '.join(parts)}"
