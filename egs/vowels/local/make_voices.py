#!/usr/bin/env python3
"""Synthesise five sustained vowels for each of some men, women and children.

Example: local/make_voices.py /tmp/vowels
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.vowels.synthetic import write_vowels
from twosec.settings import Settings, option


@dataclass(frozen=True)
class VoiceSettings(Settings):
    num_speakers: int = option(6, "speakers", minimum=2)
    phonations: bool = option(False, "each vowel breathy, modal and pressed, as SPEAKER/PHONATION/VOWEL.wav")
    seed: int = option(0, "of their voices")


@tool
def main(corpus_dir: OutputDir, settings: VoiceSettings) -> str:
    count = write_vowels(corpus_dir.path, settings.num_speakers, settings.seed, settings.phonations)
    return f"{count} synthetic vowels in {corpus_dir.final}"
