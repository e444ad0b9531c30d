#!/usr/bin/env python3
"""Join feature archives side by side, in the frames where each has a measurement.

With pitch or NRD among them, those are the voiced frames. One archive alone loses its unvoiced frames.

Example: steps/paste_feats.py exp/mfcc/train exp/nrd/train exp/mfcc+nrd/train
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.archive import Archive
from twosec.io.output import OutputDir
from twosec.pipeline.joining import paste_archives


@tool
def main(
    feats: list[Path],
    out_dir: OutputDir,
    *,
    keep_unvoiced: Annotated[bool, "keep every frame, measured or not"] = False,
) -> str:
    return paste_archives([Archive(path) for path in feats], out_dir, keep_unvoiced)
