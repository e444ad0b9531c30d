#!/usr/bin/env python3
"""Compute jitter (%), shimmer (%) and the harmonics-to-noise ratio (dB) for a data directory.

Rows line up with those of any features that have the same framing. An unvoiced frame is all 0.

Example: steps/compute_voice_quality.py --config conf/voice_quality.conf data/train exp/voice_quality/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.features.voice_quality import VoiceQualitySettings, compute_voice_quality
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import extract_features


@tool
def main(data_dir: Path, out_dir: OutputDir, settings: VoiceQualitySettings, jobs: Jobs) -> str:
    return extract_features(read_data_dir(data_dir), compute_voice_quality, settings, out_dir, jobs)
