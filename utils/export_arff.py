#!/usr/bin/env python3
"""Write feature archives as an ARFF file for Weka: a row a frame, and the class last.

LABELS is a data directory, whose speakers are the classes, or any table of `utterance class`.
Several FEATS are joined side by side.

Example: utils/export_arff.py data/vowels exp/feats/mfcc exp/feats/nrd exp/vowels.arff
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.output import OutputFile
from twosec.pipeline.arff import export_arff


@tool
def main(
    labels: Path,
    feats: list[Path],
    arff: OutputFile,
    *,
    measured_only: Annotated[
        bool, "leave out frames with no pitch or NRD; else those values are missing"
    ] = True,
) -> str:
    return export_arff(labels / "utt2spk" if labels.is_dir() else labels, feats, arff, measured_only)
