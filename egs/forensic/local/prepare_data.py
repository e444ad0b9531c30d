#!/usr/bin/env python3
"""Make one data directory of a case, with a recording for each side of each file, and note the checksums.

INPUTS are the calls or the known recordings, then any segmentations that lie beside single files.

Example: local/prepare_data.py --reference reference --questioned unknown.wav calls data/case
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.preparation import CaseFiles, CaseSettings, prepare_case


@tool
def main(
    inputs: list[Path],
    out_dir: OutputDir,
    settings: CaseSettings,
    *,
    questioned: Annotated[Path | None, "a file, or a folder of them"] = None,
    reference: Annotated[Path | None, "a folder with a subfolder for each speaker"] = None,
    reference_table: Annotated[Path | None, "a CSV file with a row for each of those speakers"] = None,
) -> str:
    files = CaseFiles(inputs[0], questioned, reference, reference_table, inputs[1:])
    return prepare_case(files, settings, out_dir)
