#!/usr/bin/env python3
"""Compute the features that a system is calibrated on: models and tests of held-out background speakers.

Example: steps/compute_calibration_feats.py --system conf/systems/best.conf data/background \\
           exp/best/calibration_feats
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import Destination
from twosec.pipeline.system_features import write_calibration_features
from twosec.system.expert_conf import CalibrationFeatureSettings


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    system: Annotated[CalibrationFeatureSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
) -> str:
    settings, data = system.for_run(seed, sample_frequency), read_data_dir(data_dir)
    return write_calibration_features(settings, data, Destination.of(out_dir), jobs).summary(out_dir)
