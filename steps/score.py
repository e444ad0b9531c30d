#!/usr/bin/env python3
"""Score test utterances against enrolled speakers: the trials in DATA_DIR/trials, or else all of them.

A trial's model is a speaker or, after steps/enroll.py --per-utterance, an utterance.
LOG_DIR gets the logs, and the list of tests that could not be used.

Example: steps/score.py exp/best/system.npz exp/best/models data/test exp/best/{scoring,scores}/test
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir, OutputFile
from twosec.jobs.pool import Jobs
from twosec.pipeline.data_sets import TRIALS
from twosec.pipeline.scoring import score_tests


@tool
def main(
    system_file: Path,
    models_dir: Path,
    data_dir: Path,
    log_dir: OutputDir,
    scores: OutputFile,
    jobs: Jobs,
    *,
    feats: Annotated[Path | None, "its features, from compute_trial_feats.py; else they are computed"] = None,
) -> str:
    trials = data_dir / TRIALS if (data_dir / TRIALS).exists() else None
    return score_tests(system_file, models_dir, read_data_dir(data_dir), feats, trials, scores, log_dir, jobs)
