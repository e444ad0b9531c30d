#!/usr/bin/env python3
"""Keep one voice of each known and questioned file. Where there are several, list them and stop.

Example: local/choose_voices.py --known-side 2 data/voices data/chosen
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.voices import Choices, choose_voices


@tool
def main(case_dir: Path, out_dir: OutputDir, settings: Choices) -> str:
    return choose_voices(Case.read(case_dir), settings, out_dir)
