#!/usr/bin/env python3
"""Train and calibrate a system on background speakers, whose features steps/compute_system_feats.py made.

It does the work of train_ubm.py, train_backend.py, compute_calibration_feats.py and calibrate.py in a row.

Example: steps/train_system.py --system conf/systems/best.conf data/background exp/best/{feats,system.npz}
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import (
    save_system,
    train_on_features,
)
from twosec.system.expert_conf import ExpertSettings


@tool
def main(
    data_dir: Path,
    feats_dir: Path,
    system_file: OutputFile,
    jobs: Jobs,
    *,
    system: Annotated[ExpertSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
) -> str:
    settings, data = system.for_run(seed, sample_frequency), read_data_dir(data_dir)
    trained = train_on_features(settings, data, feats_dir, system_file.path.parent, jobs)
    return save_system(trained, system_file.path, system_file.final)
