#!/usr/bin/env python3
"""Run the thesis's methods on the calls: NNge and SVM on pairs, and a small mixture for each speaker.

Example: local/run_thesis.py data/speech exp/feats/mfcc_voicebox data/truth exp/results/thesis
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.archive import Archive
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.thesis_methods import ThesisSettings
from twosec.recipes.forensic.thesis_runs import run_thesis_methods
from twosec.recipes.forensic.truth import prepared_truth


@tool
def main(
    case_dir: Path,
    feats: Path,
    truth: Path,
    out_dir: OutputDir,
    settings: ThesisSettings,
    jobs: Jobs,
    *,
    source: Annotated[str, "what results call the case"] = "",
) -> str:
    case, speakers = Case.read(case_dir), prepared_truth(truth)
    return run_thesis_methods(case, Archive(feats), speakers, settings, source, out_dir.path, jobs)
