#!/usr/bin/env python3
"""Compute cepstra (mel, linear or LPC) or log filterbanks for a data directory.

Example: steps/compute_mfcc.py --config conf/mfcc_voicebox.conf data/train exp/feats/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import extract_features


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: CepstraSettings, jobs: Jobs) -> str:
    return extract_features(read_data_dir(data_dir), compute_cepstra, settings, out_dir, jobs)
