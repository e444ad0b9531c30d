#!/usr/bin/env python3
"""Write synthetic voices with as much speech as the paper's had, and their lists in OUT_DIR/protocol.

Example: local/make_synthetic.py data/synthetic
"""

from typing import Annotated

from twosec.cli.tool import tool
from twosec.corpora.synthetic_chapters import write_chapters
from twosec.io.output import OutputDir
from twosec.recipes.noise.data import SEXES, UBM_SPEAKERS

CHAPTERS = [[("enroll", 7.0)] * 3, [("test_cross", 9.0)] * 3]


@tool
def main(out_dir: OutputDir, *, seed: Annotated[int, "fixes the voices and what they say"] = 0) -> str:
    enrolled = 2 * max(SEXES.values())
    write_chapters(out_dir.path, UBM_SPEAKERS, enrolled, seed, CHAPTERS)
    return f"{UBM_SPEAKERS + enrolled} synthetic speakers in {out_dir.final}"
