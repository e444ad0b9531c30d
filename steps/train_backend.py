#!/usr/bin/env python3
"""Train a system's back ends from its UBMs and the background's features, and enrol the cohort.

OUT_FILE goes on to steps/calibrate.py. With --calibration.speakers=0 in the conf, it is the finished system.

Example: steps/train_backend.py --system conf/systems/jfa.conf --ubm exp/jfa/ubm.npz data/background \\
           exp/jfa/{feats,backend.npz}
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.model_file import load_arrays
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import (
    UBM_KIND,
    UBM_VERSION,
    save_system,
    train_backends,
)
from twosec.system.expert_conf import ExpertSettings


@tool
def main(
    data_dir: Path,
    feats_dir: Path,
    out_file: OutputFile,
    jobs: Jobs,
    *,
    system: Annotated[ExpertSettings, "the system's conf, such as conf/systems/best.conf"],
    seed: Annotated[int, "fixes every random choice"] = 0,
    sample_frequency: Annotated[int, "Hz; 0 takes the conf's"] = 0,
    ubm: Annotated[Path | None, "from steps/train_ubm.py, if the back end has a UBM"] = None,
) -> str:
    settings = system.for_run(seed, sample_frequency)
    ubms = load_arrays(ubm, UBM_KIND, UBM_VERSION) if ubm else {}
    trained = train_backends(settings, read_data_dir(data_dir), feats_dir, ubms, jobs)
    if not settings.is_calibrated:
        return save_system(trained.system, out_file.path, out_file.final)
    trained.save(out_file.path)
    return f"{len(trained.system.parts)} part(s), ready for calibration, in {out_file.final}"
