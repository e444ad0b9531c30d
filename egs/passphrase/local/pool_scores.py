#!/usr/bin/env python3
"""Sort a system's scores from all the folds into a file for each test set.

Example: local/pool_scores.py data exp/fold*/hmm/scores/test exp/hmm/scores
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.passphrase.scores import pool_folds


@tool
def main(data: Path, scores: list[Path], out_dir: OutputDir) -> str:
    pool_folds(data, scores, out_dir.path)
    return f"{len(scores)} fold(s) pooled in {out_dir.final}"
