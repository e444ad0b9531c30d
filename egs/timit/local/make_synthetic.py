#!/usr/bin/env python3
"""Write synthetic voices in TIMIT's layout, with phone labels.

Example: local/make_synthetic.py --speakers 630 /tmp/synthetic_timit
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.timit.synthetic import write_timit
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Voices(Settings):
    speakers: int = option(16, "how many", minimum=2, maximum=10000)
    seed: int = option(0, "fixes the voices and what they say")


@tool
def main(out_dir: OutputDir, settings: Voices) -> str:
    write_timit(out_dir.path, settings.speakers, settings.seed)
    return f"{settings.speakers} synthetic speakers in {out_dir.final}"
