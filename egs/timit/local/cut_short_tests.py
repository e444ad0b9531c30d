#!/usr/bin/env python3
"""Cut the speech of each test sentence into short tests, on which confs can be told apart.

SPEECH_DIR has every sentence's spans, and TEST_DIR names the test sentences.

Example: local/cut_short_tests.py data/speech data/test data/quarter_second
"""

from dataclasses import dataclass
from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.recipes.timit.short_tests import cut_short_tests, with_spans
from twosec.settings import Settings, option


@dataclass(frozen=True)
class ShortTests(Settings):
    seconds: float = option(0.25, "of speech in each test", minimum=0.1)


@tool
def main(speech_dir: Path, test_dir: Path, out_dir: OutputDir, settings: ShortTests) -> str:
    sentences = with_spans(read_data_dir(test_dir), read_data_dir(speech_dir))
    tests = cut_short_tests(sentences, settings.seconds)
    tests.write(out_dir.path)
    return f"{tests} in {out_dir.final}"
