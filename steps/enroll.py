#!/usr/bin/env python3
"""Make a model of each speaker in a data directory, with a trained system.

Example: steps/enroll.py exp/best/system.npz data/enroll exp/best/models
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.systems import enroll_speakers


@tool
def main(system_file: Path, data_dir: Path, models_dir: OutputDir, jobs: Jobs) -> str:
    return enroll_speakers(system_file, read_data_dir(data_dir), models_dir, jobs)
