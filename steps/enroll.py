#!/usr/bin/env python3
"""Make a model of each speaker in a data directory, or of each utterance, with a trained system.

Example: steps/enroll.py --feats exp/best/trial_feats/enroll exp/best/system.npz data/enroll exp/best/models
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.systems import enroll_speakers


@tool
def main(
    system_file: Path,
    data_dir: Path,
    models_dir: OutputDir,
    jobs: Jobs,
    *,
    feats: Annotated[Path | None, "its features, from compute_trial_feats.py; else they are computed"] = None,
    per_utterance: Annotated[
        bool, "a model of each utterance, for trials between pairs of recordings"
    ] = False,
) -> str:
    return enroll_speakers(system_file, read_data_dir(data_dir), feats, models_dir, jobs, per_utterance)
