#!/usr/bin/env python3
"""Keep the speech of a data directory, by the limits of the `twosec` command, and measure its quality.

Writes a copy with a `spans` table and quality.csv. Noise, music and tones are cut out and long pauses are
shortened, unless the utterance has spans already. One with too little speech is left out.

Example: steps/screen.py data/calls data/calls_speech
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.io.text import read_lines
from twosec.jobs.pool import Jobs
from twosec.pipeline.screening import screen_data


@tool
def main(
    data_dir: Path,
    out_dir: OutputDir,
    jobs: Jobs,
    *,
    required: Annotated[Path | None, "a file of utterance ids; to leave one out is an error"] = None,
) -> str:
    required_ids = [line.text for line in read_lines(required)] if required else []
    return screen_data(read_data_dir(data_dir), required_ids, out_dir, jobs)
