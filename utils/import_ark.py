#!/usr/bin/env python3
"""Convert Kaldi's features to a .npy archive. FEATS is an .ark (binary, compressed or text) or an .scp file.

Example: utils/import_ark.py kaldi/data/train/feats.scp exp/feats/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.archive import Archive
from twosec.io.formats.kaldi_ark import read_ark
from twosec.io.output import OutputDir
from twosec.pipeline.features import publish_archive, write_part
from twosec.progress import progress


@tool
def main(feats: Path, out_dir: OutputDir) -> str:
    matrices = Archive(feats).items() if feats.is_dir() or feats.suffix == ".scp" else read_ark(feats)
    return publish_archive([write_part(out_dir.path, progress(matrices, "import"), {})], out_dir)
