#!/usr/bin/env python3
"""Join the folds' score files into one a test set. Files of the same name are of the same test set.

Example: local/pool_scores.py exp/gmm-ubm/fold*/scores/one_sentence exp/gmm-ubm/scores
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.output import OutputDir


@tool
def main(scores: list[Path], out_dir: OutputDir) -> str:
    for path in scores:
        with (out_dir.path / path.name).open("ab") as pooled:
            pooled.write(path.read_bytes())
    return f"{len(scores)} score files pooled in {out_dir.final}"
