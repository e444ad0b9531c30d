#!/usr/bin/env python3
"""Compute the features that a system trains on: the background, cut and augmented as the system's conf says.

Example: steps/compute_system_feats.py --system conf/systems/best.conf data/background exp/best/feats
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import skipped_remark
from twosec.system.expert_conf import ExpertFeatureSettings
from twosec.system.expert_training import write_expert_features


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    system: Annotated[ExpertFeatureSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
) -> str:
    settings = system.for_run(seed, sample_frequency)
    made = write_expert_features(settings, read_data_dir(data_dir), out_dir.path, out_dir.final, jobs)
    return f"{made.sessions} sessions, {made.frames} frames in {out_dir.final}" + skipped_remark(
        made.skipped, out_dir
    )
