#!/usr/bin/env python3
"""Bring a case and its reference to like bands, noise and lengths, and write the audio that is compared.

Example: local/match_conditions.py data/speech data/matched
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.pieces import match_conditions


@tool
def main(speech_dir: Path, out_dir: OutputDir, *, seed: Annotated[int, "fixes the noise"] = 0) -> str:
    return match_conditions(Case.read(speech_dir), seed, out_dir)
