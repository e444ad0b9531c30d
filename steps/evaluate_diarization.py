#!/usr/bin/env python3
"""Measure the diarisation error rate (DER) of RTTM turns against reference ones.

Each of REFERENCE and HYPOTHESIS is an RTTM file or a folder of them. OUT_DIR gets der.csv, a row a recording.
pyannote.metrics gives the same figures with twice the collar, as it counts both sides.

Example: steps/evaluate_diarization.py data/calls/rttm data/calls_voices/rttm exp/der
"""

from pathlib import Path

from twosec.cli.tool import report_tool
from twosec.io.output import OutputDir
from twosec.pipeline.diarisation_scoring import DerSettings, score_diarisation


@report_tool
def main(reference: Path, hypothesis: Path, out_dir: OutputDir, settings: DerSettings) -> str:
    return score_diarisation(reference, hypothesis, settings, out_dir)
