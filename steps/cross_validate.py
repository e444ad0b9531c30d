#!/usr/bin/env python3
"""Cross-validate one classifier on one or more kinds of features, and keep the test folds' scores.

Every system sees the same folds of the same frames: those that all of FEATS have a measurement for.

Example: steps/cross_validate.py --config conf/classifiers/lda.conf --leave-out vowel \\
             data/all exp/feats/mfcc exp/feats/nrd exp/folds/all/lda
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.cross_validation import CrossValidationSettings, run_cross_validation


@tool
def main(
    data_dir: Path, feats: list[Path], out_dir: OutputDir, settings: CrossValidationSettings, jobs: Jobs
) -> str:
    return run_cross_validation(read_data_dir(data_dir), feats, settings, out_dir, jobs)
