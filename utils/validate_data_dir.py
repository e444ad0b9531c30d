#!/usr/bin/env python3
"""Check a data directory: its tables, that its audio files exist, and that segments lie within them.

Example: utils/validate_data_dir.py data/train
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import UserError
from twosec.io.data.long_audio import unusable_utterances
from twosec.io.data.repair import kaldi_objections
from twosec.io.data.utterance_audio import check_recordings
from twosec.io.datadir_reader import read_data_dir


@tool
def main(
    data_dir: Path, *, decode: Annotated[bool, "also read all the audio, and run wav.scp's commands"] = False
) -> str:
    data = read_data_dir(data_dir)
    check_recordings(data.utterances)
    if decode and (unusable := unusable_utterances(data.utterances)):
        reasons = "".join(f"\n  {key}: {reason}" for key, reason in unusable.items())
        raise UserError(f"{len(unusable)} utterance(s) can't be used:{reasons}")
    objections = kaldi_objections(data_dir, data)
    return f"{data_dir} is valid, with {data}" + (
        f". For Kaldi's tools: {'; '.join(objections)}" if objections else ""
    )
