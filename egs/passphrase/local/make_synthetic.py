#!/usr/bin/env python3
"""Write synthetic voices saying fixed phrases, as enroll/SPEAKER/PHRASE_N.wav and test/SPEAKER/PHRASE_N.wav.

Example: local/make_synthetic.py --speakers 40 /tmp/synthetic_phrases
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.passphrase.synthetic import write_phrases
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Population(Settings):
    speakers: int = option(12, "speakers", minimum=1, maximum=1000)
    phrases: int = option(2, "phrases that each of them says", minimum=1, maximum=100)
    seed: int = option(0, "fixes the voices, their rooms and what they say")


@tool
def main(out_dir: OutputDir, settings: Population) -> str:
    write_phrases(out_dir.path, settings.speakers, settings.phrases, settings.seed)
    return f"{settings.speakers} synthetic speakers in {out_dir.final}"
