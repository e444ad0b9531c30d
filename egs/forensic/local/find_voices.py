#!/usr/bin/env python3
"""Diarise the files of a case that have no speaker labels, and save their turns for the examiner to check.

Example: local/find_voices.py data/case data/voices exp/turns
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.voices import SpeakerCounts, find_voices


@tool
def main(
    case_dir: Path,
    out_dir: OutputDir,
    turns_dir: OutputDir,
    settings: SpeakerCounts,
    jobs: Jobs,
    *,
    system: Annotated[Path | None, "a system.npz whose network helps"] = None,
) -> str:
    return find_voices(Case.read(case_dir), system, settings, out_dir, turns_dir, jobs)
