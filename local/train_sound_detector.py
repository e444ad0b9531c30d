#!/usr/bin/env python3
"""Train the detector that screening uses, on a data directory's speech and on generated sounds.

Writes detector.npz, which ships in src/twosec/features/vad. See docs/screening.md.

Example: local/train_sound_detector.py data/background exp/detector
"""

from pathlib import Path

import numpy as np

from twosec.cli.tool import tool
from twosec.features.vad.detector import WEIGHTS
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.pipeline.sound_detector import DetectorSettings, train_detector


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: DetectorSettings) -> str:
    np.savez(out_dir.path / WEIGHTS.name, *train_detector(read_data_dir(data_dir), settings))
    return f"a detector from {settings.scenes} scenes, in {out_dir.final}"
