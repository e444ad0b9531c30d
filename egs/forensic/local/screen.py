#!/usr/bin/env python3
"""Find the speech of each recording, measure its quality, and leave out those that have too little.

Example: local/screen.py data/case data/speech
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.recordings import screen_case


@tool
def main(case_dir: Path, out_dir: OutputDir, jobs: Jobs) -> str:
    return screen_case(Case.read(case_dir), out_dir, jobs)
