#!/usr/bin/env python3
"""Compute the glottal flow by inverse filtering: NAQ, QOQ, H1-H2 and HRF, or the pulse itself.

Rows line up with those of any features that have the same framing. An unvoiced frame is all 0.

Example: steps/compute_glottal.py --config conf/glottal.conf data/train exp/glottal/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.glottal import GlottalSettings, compute_glottal
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import extract_features


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: GlottalSettings, jobs: Jobs) -> str:
    return extract_features(read_data_dir(data_dir), compute_glottal, settings, out_dir, jobs)
