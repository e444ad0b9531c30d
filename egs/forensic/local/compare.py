#!/usr/bin/env python3
"""Compare every pair of a case's recordings, and group the calls by speaker. No truth is read.

Example: local/compare.py data/speech exp/feats/vectors exp/{calibration,comparison,pairs.csv,clusters.csv}
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.archive import Archive
from twosec.io.formats.results import write_csv
from twosec.io.output import OutputDir, OutputFile
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.comparison import compare_case, read_calibrations, value_column


@tool
def main(
    case_dir: Path,
    vectors: Path,
    calibration: Path,
    out_dir: OutputDir,
    pairs_csv: OutputFile,
    clusters_csv: OutputFile,
) -> str:
    calibrations = read_calibrations(calibration)
    comparison = compare_case(Case.read(case_dir), Archive(vectors), calibrations)
    comparison.save(out_dir.path)
    pairs, clusters = comparison.pairs(), comparison.clusters.tolist()
    write_csv(pairs_csv.path, ("a", "b", value_column(calibrations)), pairs)
    write_csv(clusters_csv.path, ("recording", "cluster"), zip(comparison.calls, clusters, strict=True))
    return f"{len(pairs)} pairs in {pairs_csv.final} and {max(clusters)} clusters in {clusters_csv.final}"
