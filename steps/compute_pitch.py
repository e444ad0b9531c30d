#!/usr/bin/env python3
"""Compute log pitch and periodicity for a data directory. Both are 0 in an unvoiced frame.

Example: steps/compute_pitch.py --config conf/pitch.conf data/train exp/pitch/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.pitch.features import PitchFeatureSettings, compute_pitch
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import extract_features


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: PitchFeatureSettings, jobs: Jobs) -> str:
    return extract_features(read_data_dir(data_dir), compute_pitch, settings, out_dir, jobs, compiled_hours=5)
