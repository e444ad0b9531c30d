#!/usr/bin/env python3
"""Draw a list of pairs for a tree of SPEAKER/VIDEO/FILE. No target pair comes from one video.

Example: local/make_pairs.py /path/to/LibriSpeech/dev-clean pairs.txt
"""

from dataclasses import dataclass
from pathlib import Path

from twosec.cli.tool import download_tool
from twosec.io.output import OutputFile
from twosec.io.text import write_lines
from twosec.recipes.voxceleb.corpus import read_tree
from twosec.recipes.voxceleb.pairs import draw_pairs
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Draws(Settings):
    per_file: int = option(4, "most target pairs, and non-target pairs, that start with each file", minimum=1)
    seed: int = option(0, "fixes the pairs")


@download_tool  # a list is a protocol, and stays good when the code changes
def main(tree: Path, pairs: OutputFile, settings: Draws) -> str:
    files = (Path(file.source) for file in read_tree(tree.absolute()).values())
    write_lines(pairs.path, lines := list(draw_pairs(files, settings.per_file, settings.seed)))
    return f"{len(lines)} pairs, {sum(line[0] == '1' for line in lines)} of them targets, in {pairs.final}"
