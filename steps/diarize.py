#!/usr/bin/env python3
"""Find who speaks when, and write a data directory with an utterance for each voice.

Utterance ID becomes ID-1, ID-2, ..., each its own speaker, with its turns in the `spans` table and in `rttm`.
One that has spans already was labelled, and stays as it is.

Example: steps/diarize.py --speakers 2 data/calls data/calls_voices
"""

from pathlib import Path
from typing import Annotated

from twosec.api.home import default_model_folder
from twosec.api.model import SYSTEM_FILE
from twosec.cli.tool import tool
from twosec.errors import UserError
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.jobs.pool import Jobs
from twosec.pipeline.diarisation import diarise_data

DEFAULT_SYSTEM = folder / SYSTEM_FILE if (folder := default_model_folder()) else None


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    system: Annotated[
        Path | None, "a system.npz whose network helps; by default that of `twosec setup`"
    ] = DEFAULT_SYSTEM,
    speakers: Annotated[int, "in each utterance; 0 finds the number"] = 0,
) -> str:
    if speakers < 0:
        raise UserError(f"--speakers is 0 or more, not {speakers}")
    return diarise_data(read_data_dir(data_dir), system, speakers or None, out_dir, jobs)
