#!/usr/bin/env python3
"""Train the universal background model of each part of a system, on the background's features.

Speakers who are held out for calibration are left out. Systems with the same features and UBM options can
share the file.

Example: steps/train_ubm.py --system conf/systems/jfa.conf data/background exp/jfa/{feats,ubm.npz}
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import UserError
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.model_file import save_arrays
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import (
    UBM_KIND,
    UBM_VERSION,
    train_ubms,
)
from twosec.system.expert_conf import UbmTrainingSettings


@tool
def main(
    data_dir: Path,
    feats_dir: Path,
    ubm_file: OutputFile,
    jobs: Jobs,
    *,
    system: Annotated[UbmTrainingSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
) -> str:
    arrays = train_ubms(system.for_run(seed, sample_frequency), read_data_dir(data_dir), feats_dir, jobs)
    if not arrays:
        raise UserError("no back end of this system has a UBM; go on to steps/train_backend.py")
    save_arrays(ubm_file.path, UBM_KIND, UBM_VERSION, arrays)
    return f"{len({name.partition('.')[0] for name in arrays})} UBM(s) in {ubm_file.final}"
