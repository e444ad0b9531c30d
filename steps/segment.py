#!/usr/bin/env python3
"""Find the speech, voiced or unvoiced sound, vowels or steady vowels of a data directory, with no labels.

Writes a copy whose `spans` table limits every feature tool to that part. Spans that the input already
has are narrowed. Several directories are copied to subfolders of OUT_DIR, named after them.

Example: steps/segment.py --part vowels data/train data/train_vowels
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.segmentation import SegmentDataSettings, segment_sets


@tool
def main(data_dirs: list[Path], out_dir: OutputDir, settings: SegmentDataSettings, jobs: Jobs) -> str:
    return segment_sets(data_dirs, settings, out_dir, jobs)
