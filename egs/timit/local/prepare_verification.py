#!/usr/bin/env python3
"""Write the background, enrolment and test directories of verification, and its trials.

The background is --spare speakers. Without them, each half of the speakers is the other's background.

Example: local/prepare_verification.py data/{speech,train,test,quarter_second} data/verification
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.recipes.timit.short_tests import with_spans
from twosec.recipes.timit.verification import write_verification


@tool
def main(
    speech_dir: Path,
    train_dir: Path,
    test_dir: Path,
    short_test_dir: Path,
    out_dir: OutputDir,
    *,
    spare: Annotated[Path | None, "the speech of speakers who are never tested"] = None,
    seed: Annotated[int, "fixes the halves"] = 0,
) -> str:
    speech = read_data_dir(speech_dir)
    enrolment, sentences = (with_spans(read_data_dir(path), speech) for path in (train_dir, test_dir))
    tests = {"one_sentence": sentences, short_test_dir.name: read_data_dir(short_test_dir)}
    background = read_data_dir(spare) if spare else None
    return write_verification(speech, enrolment, tests, background, seed, out_dir.path)
