#!/usr/bin/env python3
"""Make a data directory, with the table utt2vowel, from VocalSet, Hillenbrand's corpus or your own folder.

Your own files are SPEAKER/VOWEL.wav; further takes are SPEAKER/VOWEL_2.wav or SPEAKER/VOWEL/ANY.wav.
With --label phonation the table is utt2phonation, from a word in each path: SPEAKER/breathy/a.wav.

Example: local/prepare_data.py /path/to/VocalSet data/recordings
"""

from dataclasses import dataclass
from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.audio import audio_files
from twosec.io.output import OutputDir
from twosec.io.text import NOTES, write_lines
from twosec.recipes.vowels.corpus import FOLDER, read_vowel_corpus
from twosec.recipes.vowels.phonation import read_phonation_corpus
from twosec.settings import Settings, option


@dataclass(frozen=True)
class PrepareSettings(Settings):
    label: str = option("vowel", "what the files' names tell", choices=("vowel", "phonation"))
    segmentation: str = option(
        "labels", "labels writes Hillenbrand's steady times as spans", choices=("labels", "automatic")
    )


@tool
def main(corpus_dir: Path, data_dir: OutputDir, settings: PrepareSettings) -> str:
    if settings.label == "phonation":
        kind, data = FOLDER, read_phonation_corpus(corpus_dir)
    else:
        kind, data = read_vowel_corpus(corpus_dir, settings.segmentation == "labels")
    data.write(data_dir.path)
    write_lines(data_dir.path / "corpus_kind", [kind])
    if unused := len(audio_files(corpus_dir)) - len(data):
        write_lines(
            data_dir.path / NOTES, [f"{unused} audio files are copies, or not {kind}'s plain vowels."]
        )
    return f"{kind}, {data}, in {data_dir.final}"
