#!/usr/bin/env python3
"""Turn each recording of a case into one vector, with a trained system.

Example: local/extract_vectors.py model/calls.npz data/speech exp/feats/vectors
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.recordings import extract_vectors


@tool
def main(system_file: Path, case_dir: Path, out_dir: OutputDir, jobs: Jobs) -> str:
    return extract_vectors(system_file, Case.read(case_dir), out_dir, jobs)
