#!/usr/bin/env python3
"""Copy a data directory with `spans` that keep one kind of speech, by the TIMIT labels in its phones.ctm.

Example: steps/segment_by_phones.py --part vowels data/all data/vowels
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.corpora.phone_classes import PhoneSelection
from twosec.io.output import OutputDir
from twosec.pipeline.phone_segmentation import segment_by_phones


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: PhoneSelection) -> str:
    return segment_by_phones(data_dir, settings, out_dir)
