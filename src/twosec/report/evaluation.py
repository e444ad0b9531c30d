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
from twosec.report.score_plots import confusion_plot, det_plot, score_plot


def write_evaluation(evaluation: Evaluation, test_set: str, source: str, out: OutputDir) -> str:
    """Write the tables, and return the summary."""
    scored, results = evaluation.scored, evaluation.results(test_set, source)
    save_results(out.path, results)
    write_skipped(out.path, scored.unscored)
    if evaluation.confusions:
        rows = (
            (system, *cell)
            for system, confusion in evaluation.confusions.items()
            for cell in confusion.cells()
        )
        write_csv(out.path / "confusion.csv", ("system", "true", "decided", "tests"), rows)

    targets = np.count_nonzero(scored.trials.values)
    summary = f"{len(scored.trials)} trials, {targets} of them targets, in {out.final}"
    if not evaluation.rankings:
        summary += "; identification needs every test scored against every model"
    if scored.unlisted:
        summary += f"; {scored.unlisted} scores belong to no trial"
    lines = [_system_line([row for row in results if row.system == system]) for system in scored.scores]
    return "\n".join([summary + skipped_remark(scored.unscored, out), *lines])


def write_plots(evaluation: Evaluation, title: str, folder: Path) -> None:
    scores, is_target = evaluation.scored.scores, evaluation.scored.trials.values
    plots = {"det": det_plot(scores, is_target, title), "scores": score_plot(scores, is_target, title)}
    if evaluation.confusions:
        plots["confusion"] = confusion_plot(evaluation.confusions, title)
    for name, svg in plots.items():
        (folder / f"{name}.svg").write_text(svg, encoding="utf-8")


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
