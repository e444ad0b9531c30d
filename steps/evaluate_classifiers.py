#!/usr/bin/env python3
"""Turn the held-out scores of steps/cross_validate.py into results.csv and confusion matrices.

Each of HELD_OUT is one classifier's folder, on the same utterances. Where a system a+b stands beside a and
b, their scores are also fused.

Example: steps/evaluate_classifiers.py --baselines mfcc exp/held_out/lda exp/held_out/nnge exp/results
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.formats.results import RESULTS, write_csv, write_results
from twosec.io.output import OutputDir
from twosec.pipeline.cross_validation_results import (
    HeldOutReportSettings,
    headline_outcomes,
    held_out_results,
    read_outcomes,
)
from twosec.report.score_plots import confusion_plot


@tool
def main(held_out: list[Path], out_dir: OutputDir, settings: HeldOutReportSettings) -> str:
    outcomes = read_outcomes(list(dict.fromkeys(held_out)), settings)
    write_results(out_dir.path / RESULTS, held_out_results(outcomes, settings))
    cells = (
        (one.protocol, one.classifier, one.system, one.sex, *cell)
        for one in outcomes
        for cell in one.confusion.cells()
    )
    header = ("protocol", "classifier", "system", "sex", "true", "decided", "tests")
    write_csv(out_dir.path / "confusion.csv", header, cells)
    if shown := {one.system: one.confusion for one in headline_outcomes(outcomes, settings)}:
        (out_dir.path / "confusion.svg").write_text(
            confusion_plot(shown, settings.test_set), encoding="utf-8"
        )
    return f"{len(outcomes)} accuracies in {out_dir.final}"
