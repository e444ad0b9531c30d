#!/usr/bin/env python3
"""Weigh the questioned call against each of the truth's speakers, or else against each cluster.

Example: local/rank_candidates.py --truth data/truth exp/calibration exp/comparison exp/questioned.csv
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.formats.results import write_csv
from twosec.io.output import OutputFile
from twosec.recipes.forensic.case import prepared_truth
from twosec.recipes.forensic.comparison import Comparison, rank_candidates, read_calibrations, value_column


@tool
def main(
    calibration: Path,
    comparison: Path,
    questioned_csv: OutputFile,
    *,
    truth: Annotated[Path | None, "the folder that local/prepare_truth.py wrote"] = None,
) -> str:
    calibrations = read_calibrations(calibration)
    ranked = rank_candidates(Comparison.load(comparison), calibrations, prepared_truth(truth))
    write_csv(questioned_csv.path, ("candidate", value_column(calibrations)), ranked)
    if not ranked:
        return "there is no questioned call"
    name, value = ranked[0]
    best = f"{'speaker' if truth else 'cluster'} {name} ({value_column(calibrations)} {value:.2f})"
    return f"{best} is first of {len(ranked)} candidates in {questioned_csv.final}"
