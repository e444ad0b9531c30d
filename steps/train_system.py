#!/usr/bin/env python3
"""Train and calibrate a system on background speakers, whose features steps/compute_system_feats.py made.

Example: steps/train_system.py --system conf/systems/best.conf data/background exp/best/{feats,system.npz}
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs
from twosec.system.expert_conf import ExpertSettings
from twosec.system.expert_training import train_experts_on_features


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
    trained = train_experts_on_features(
        system.for_run(seed, sample_frequency), read_data_dir(data_dir), feats_dir, jobs
    )
    trained.save(system_file.path)
    size, kind = (
        system_file.path.stat().st_size / 1e6,
        "calibrated" if trained.is_calibrated else "uncalibrated",
    )
    return f"{len(trained.parts)} part(s), {kind}, {size:.1f} MB in {system_file.final}"
