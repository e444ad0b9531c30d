#!/usr/bin/env python3
"""Draw the paper's speakers from the two-second protocol, and cut their other chapters into tests at 8 kHz.

Example: local/prepare_data.py /path/to/LibriSpeech conf/two_second_protocol \\
           data/{background,ubm,enroll,test_clean,sweep_clean}
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.corpora.librispeech import corpus_root, reader_sexes
from twosec.io.output import OutputDir
from twosec.pipeline.protocol import read_protocol
from twosec.recipes.noise.data import PaperSetting, choose_training_data, cut_tests, sweep_tests


@tool
def main(
    corpus: Path,
    protocol: Path,
    background_dir: OutputDir,
    ubm_dir: OutputDir,
    enroll_dir: OutputDir,
    test_dir: OutputDir,
    sweep_dir: OutputDir,
    settings: PaperSetting,
) -> str:
    root = corpus_root(corpus.absolute())
    sets = read_protocol(protocol, root)
    sexes = {**reader_sexes(root), **sets["enroll"].genders}
    tests = cut_tests(sets["test_cross"], sexes, settings, test_dir)
    background, ubm = choose_training_data(sets["background"], settings)
    enroll = sets["enroll"].having(one for one in sets["enroll"].utterances if one.speaker in tests.genders)
    made = {
        background_dir: background,
        ubm_dir: ubm,
        enroll_dir: enroll,
        test_dir: tests,
        sweep_dir: sweep_tests(tests),
    }
    for folder, data in made.items():
        data.write(folder.path)
    return "; ".join(f"{folder.final.name}: {data}" for folder, data in made.items())
