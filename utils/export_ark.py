#!/usr/bin/env python3
"""Convert a feature archive for Kaldi: OUT_DIR/feats.ark, and a feats.scp that points into it.

Example: utils/export_ark.py exp/feats/train exp/feats/train_kaldi
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.io.archive import INDEX, Archive
from twosec.io.formats.kaldi_ark import write_ark
from twosec.io.output import OutputDir
from twosec.io.tables import write_table
from twosec.progress import progress


@tool
def main(
    feats: Path,
    out_dir: OutputDir,
    *,
    vectors: Annotated[bool, "write vectors, as Kaldi's ivector programs take"] = False,
) -> str:
    offsets = write_ark(out_dir.path / "feats.ark", progress(Archive(feats).items(), "export"), vectors)
    write_table(out_dir.path / INDEX, {key: f"{out_dir.final}/feats.ark:{at}" for key, at in offsets.items()})
    return f"{len(offsets)} utterances in {out_dir.final / 'feats.ark'}"
