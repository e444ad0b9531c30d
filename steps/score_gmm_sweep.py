#!/usr/bin/env python3
"""Identify the test speakers with every set of models from steps/train_gmm_sweep.py, into results.csv.

Example: steps/score_gmm_sweep.py --populations 8,20 exp/gmm data/test exp/feats/mfcc exp/results/gmm
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.results import save_results
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.gmm_sweep_results import sweep_results
from twosec.pipeline.gmm_sweep_scoring import SweepTests, score_sweep, write_sweep_scores


@tool
def main(
    models: Path,
    data_dir: Path,
    feats: list[Path],
    out_dir: OutputDir,
    settings: SweepTests,
    jobs: Jobs,
    *,
    scores: Annotated[OutputDir | None, "a folder for the score files, if the sweep has one point"] = None,
) -> str:
    enrolled, scored = score_sweep(models, read_data_dir(data_dir), feats, settings, jobs)
    if scores:
        write_sweep_scores(scores.path, enrolled, scored)
    results = sweep_results(enrolled, scored, settings)
    save_results(out_dir.path, results)
    return f"{len(results)} figures in {out_dir.final}"
