#!/usr/bin/env python3
"""Find the speech, voiced or unvoiced sound, vowels or steady vowels of a data directory, with no labels.

Writes a copy whose `spans` table limits every feature tool to that part. Spans that the input already
has are narrowed.

Example: steps/segment.py --part vowels data/train data/train_vowels
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.segmentation import SegmentSettings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.segmentation import segment_data


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: SegmentSettings, jobs: Jobs) -> str:
    return segment_data(read_data_dir(data_dir), settings, out_dir, jobs)
