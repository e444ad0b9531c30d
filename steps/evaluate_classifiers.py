#!/usr/bin/env python3
"""Turn the scores of steps/cross_validate.py into results.csv and confusion matrices.

Each of FOLD_SCORES is one classifier's folder, on the same utterances. Where a system a+b stands beside a and
b, their scores are also fused.

Example: steps/evaluate_classifiers.py --baselines mfcc exp/folds/lda exp/folds/nnge exp/results
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.formats.results import save_results, write_csv
from twosec.io.output import OutputDir
from twosec.pipeline.cross_validation_results import (
    ClassifierReportSettings,
    classifier_results,
    headline_outcomes,
    read_outcomes,
)
from twosec.report.figures import plot_title
from twosec.report.score_plots import confusion_plot


@tool
def main(fold_scores: list[Path], out_dir: OutputDir, settings: ClassifierReportSettings) -> str:
    outcomes = read_outcomes(list(dict.fromkeys(fold_scores)), settings)
    save_results(out_dir.path, results := classifier_results(outcomes, settings))
    if shown := {outcome.system: outcome.confusion for outcome in headline_outcomes(outcomes, settings)}:
        accuracies = {result.system: result for result in results if result.experiment == "headline"}
        title = plot_title(settings.test_set, settings.source)
        confusion_plot(shown, accuracies, title).save(out_dir.path, "confusion")
    # This replaces the plot's data with that of every outcome.
    cells = (
        (outcome.protocol, outcome.classifier, outcome.system, outcome.sex, *cell)
        for outcome in outcomes
        for cell in outcome.confusion.cells()
    )
    header = ("protocol", "classifier", "system", "sex", "true", "decided", "tests")
    write_csv(out_dir.path / "confusion.csv", header, cells)
    return f"{len(outcomes)} accuracies in {out_dir.final}"
