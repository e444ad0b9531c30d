#!/usr/bin/env python3
"""Make one data directory of a case, with a recording for each voice in each file, and note the checksums.

INPUTS are the folder of calls, then any segmentations that may be the questioned call's.

Example: local/prepare_data.py --reference reference --questioned unknown.wav calls data/case
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import CaseSettings, prepare_case


@tool
def main(
    inputs: list[Path],
    out_dir: OutputDir,
    settings: CaseSettings,
    *,
    reference: Annotated[Path | None, "a folder with a subfolder for each speaker"] = None,
    questioned: Annotated[Path | None, "the questioned call"] = None,
) -> str:
    calls, *segmentations = inputs
    return prepare_case(
        calls, reference, [questioned, *segmentations] if questioned else [], settings, out_dir
    )
