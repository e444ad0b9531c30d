#!/usr/bin/env python3
"""Copy a data directory through a room, noise, a handset and a telephone line. Ids and spans are kept.

Each utterance gets draws of its own, fixed by its id and the seed. A mixture that would clip is turned down.

Examples: steps/degrade_data.py --noise-dir /path/to/noises --snr 4 data/test data/test_4dB
          steps/degrade_data.py --telephone-band=true --codec gsm data/test data/test_gsm
"""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.features.augment.degradation import DegradationSettings
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.degradation import degrade_data
from twosec.pipeline.noise_files import noise_files_in


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    settings: DegradationSettings,
    jobs: Jobs,
    *,
    noise_dir: Annotated[
        Path | None, "a folder of noise files, or one file; implies --noise=recorded"
    ] = None,
    sample_frequency: Annotated[int, "resample to this first, Hz; 0 keeps each recording's rate"] = 0,
    seed: Annotated[int, "fixes every random choice"] = 0,
) -> str:
    noises = noise_files_in(noise_dir) if noise_dir else []
    if noises and not settings.noise:
        settings = replace(settings, noise=("recorded",))
    if (data_dir / "trials").exists():
        shutil.copyfile(data_dir / "trials", out_dir.path / "trials")
    return degrade_data(read_data_dir(data_dir), settings, noises, sample_frequency, seed, out_dir, jobs)
