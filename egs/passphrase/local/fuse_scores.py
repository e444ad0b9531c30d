#!/usr/bin/env python3
"""Fuse systems' pooled scores, with weights that each fold takes from the other's trials.

OUT_DIR gets a file for each test set, and weights.csv.

Example: local/fuse_scores.py data exp/{hmm,dtw-order}/scores exp/fused/scores
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.passphrase.scores import fuse_systems


@tool
def main(data: Path, scores: list[Path], out_dir: OutputDir) -> str:
    return f"{', '.join(fuse_systems(data, scores, out_dir.path))} fused in {out_dir.final}"
