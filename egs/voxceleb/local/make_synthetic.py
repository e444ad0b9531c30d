#!/usr/bin/env python3
"""Write synthetic voices in VoxCeleb's layout, with a list of pairs.

Example: local/make_synthetic.py --listed 20 /tmp/synthetic_videos
"""

from dataclasses import dataclass

from twosec.cli.tool import tool
from twosec.io.output import OutputDir
from twosec.recipes.voxceleb.synthetic import write_videos
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Population(Settings):
    background: int = option(40, "speakers who are in no pair", minimum=2, maximum=50000)
    listed: int = option(8, "speakers in the pairs", minimum=2, maximum=1000)
    seed: int = option(0, "fixes the voices, their rooms, what they say and the pairs")


@tool
def main(out_dir: OutputDir, settings: Population) -> str:
    write_videos(out_dir.path, settings.background, settings.listed, settings.seed)
    return f"{settings.background + settings.listed} synthetic speakers in {out_dir.final}"
