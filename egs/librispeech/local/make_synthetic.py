#!/usr/bin/env python3
"""Write synthetic voices, and a protocol for them in OUT_DIR/protocol.

Example: local/make_synthetic.py --background 200 /tmp/synthetic_chapters
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.corpora.synthetic_chapters import write_chapters
from twosec.io.output import OutputDir
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Population(Settings):
    background: int = option(40, "background speakers", minimum=2, maximum=50000)
    enrolled: int = option(8, "enrolled speakers", minimum=2, maximum=50000)
    seed: int = option(0, "fixes the voices, their rooms and what they say")


@tool
def main(out_dir: OutputDir, settings: Population) -> str:
    write_chapters(out_dir.path, settings.background, settings.enrolled, settings.seed)
    return f"{settings.background + settings.enrolled} synthetic speakers in {out_dir.final}"
