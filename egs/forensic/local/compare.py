#!/usr/bin/env python3
"""Compare every pair of a case's calls, and group them by speaker. No truth is read.

Example: local/compare.py --supervectors exp/feats/vectors data/{speech,matched} \\
           exp/{calibration,comparison,pairs.csv,clusters.csv}
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.errors import counted
from twosec.io.output import OutputDir, OutputFile
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.comparison import compare_calls
from twosec.recipes.forensic.pairings import VectorsOption, read_pairings
from twosec.recipes.forensic.validation import read_validations


@tool
def main(
    speech_dir: Path,
    matched_dir: Path,
    calibration: Path,
    out_dir: OutputDir,
    pairs_csv: OutputFile,
    clusters_csv: OutputFile,
    *,
    supervectors: VectorsOption = None,
    network_vectors: VectorsOption = None,
) -> str:
    case = Case.read(speech_dir)
    (pairing,) = read_pairings(case, matched_dir, supervectors, network_vectors)
    comparison = compare_calls(case, pairing, read_validations(calibration)[0])
    comparison.save(out_dir.path)
    comparison.write_tables(pairs_csv.path, clusters_csv.path)
    pairs, clusters = (
        counted(len(comparison.ranked_pairs()), "pair"),
        counted(comparison.clusters.max(), "cluster"),
    )
    return f"{pairs} in {pairs_csv.final} and {clusters} in {clusters_csv.final}"
