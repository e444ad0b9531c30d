#!/usr/bin/env python3
"""Train one GMM a speaker, for every combination of features, variant, amount of training and size.

Example: steps/train_gmm_sweep.py --gaussians 8,16 --variants plain,deltas data/train exp/feats/mfcc exp/gmm
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.models.gmm.training import GmmSettings
from twosec.pipeline.gmm_sweep import SweepSettings, train_sweep


@tool
def main(
    data_dir: Path, feats: list[Path], out_dir: OutputDir, sweep: SweepSettings, gmm: GmmSettings, jobs: Jobs
) -> str:
    return train_sweep(read_data_dir(data_dir), feats, sweep, gmm, out_dir, jobs)
