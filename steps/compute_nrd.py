#!/usr/bin/env python3
"""Compute Normalized Relative Delays, the phase features, for a data directory.

Rows line up with those of any features that have the same framing. An unvoiced frame is all 0, or all -1
with --form=cycles; steps/paste_feats.py leaves those out.

Example: steps/compute_nrd.py --config conf/nrd.conf data/train exp/nrd/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.nrd import NrdSettings, compute_nrd
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import extract_features


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: NrdSettings, jobs: Jobs) -> str:
    return extract_features(read_data_dir(data_dir), compute_nrd, settings, out_dir, jobs, compiled_hours=0.5)
