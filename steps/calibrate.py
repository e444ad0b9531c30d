#!/usr/bin/env python3
"""Fit the calibration that turns a back end's scores into likelihood ratios, and write the finished system.

BACKEND_FILE is from steps/train_backend.py, and FEATS_DIR from steps/compute_calibration_feats.py.

Example: steps/calibrate.py exp/jfa/{backend.npz,calibration_feats,system.npz}
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputFile
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import (
    Uncalibrated,
    calibrate_system,
    save_system,
)


@tool
def main(backend_file: Path, feats_dir: Path, system_file: OutputFile, jobs: Jobs) -> str:
    system = calibrate_system(Uncalibrated.load(backend_file), feats_dir, jobs)
    return save_system(system, system_file.path, system_file.final)
