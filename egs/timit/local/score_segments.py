#!/usr/bin/env python3
"""Score automatic segmentation against the phone labels of DATA_DIR, frame by frame.

Each of FOUND is a data directory from steps/segment.py, named after its part.

Example: local/score_segments.py data/all data/automatic/vowels exp/results/segmentation
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.formats.results import RESULTS, write_results
from twosec.io.output import OutputDir
from twosec.recipes.timit.segmentation_scoring import score_segmentation


@tool
def main(
    data_dir: Path,
    found: list[Path],
    out_dir: OutputDir,
    *,
    source: Annotated[str, "what the results call the corpus"] = "",
    seed: Annotated[int, "of the speakers drawn for the intervals"] = 0,
) -> str:
    results = [row for folder in found for row in score_segmentation(data_dir, folder, source, seed)]
    write_results(out_dir.path / RESULTS, results)
    return "frame F1 " + ", ".join(
        f"{result.test_set} {result.value:.3f}" for result in results if result.metric == "f1"
    )
