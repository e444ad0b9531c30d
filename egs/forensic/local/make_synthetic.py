#!/usr/bin/env python3
"""Write a telephone case of synthetic voices: calls/, reference/, truth.csv and questioned.wav.

Example: local/make_synthetic.py --reference-speakers 30 /tmp/synthetic_case
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.forensic.synthetic import write_case
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Voices(Settings):
    reference_speakers: int = option(20, "how many", minimum=0, maximum=10000)
    seed: int = option(0, "fixes the voices and what they say")


@tool
def main(out_dir: OutputDir, settings: Voices) -> str:
    write_case(out_dir.path, settings.reference_speakers, settings.seed)
    return f"a synthetic case in {out_dir.final}"
