#!/usr/bin/env python3
"""Cut steady vowels to the thesis's lengths: 200 ms for KIND vocalset, 100 ms for hillenbrand.

The vowels of your own folder stay whole.

Example: local/cut_excerpts.py vocalset data/steady data/all
"""

from dataclasses import dataclass
from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.recipes.vowels.corpus import cut_as_thesis
from twosec.settings import Settings, option


@dataclass(frozen=True)
class ExcerptSettings(Settings):
    excerpts: int = option(9, "most pieces from each file of VocalSet", minimum=1)


@tool
def main(kind: str, data_dir: Path, out_dir: OutputDir, settings: ExcerptSettings) -> str:
    data = cut_as_thesis(kind, read_data_dir(data_dir), settings.excerpts)
    data.write(out_dir.path)
    return f"{data} in {out_dir.final}"
