#!/usr/bin/env python3
"""Check a protocol against its corpus, and write its data directories with full paths.

Example: local/prepare_data.py /path/to/LibriSpeech conf/two_second_protocol data
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.corpora.librispeech import corpus_root, reader_sexes
from twosec.io.output import OutputDir
from twosec.pipeline.protocol import prepare_protocol


@tool
def main(corpus: Path, protocol: Path, out_dir: OutputDir) -> str:
    root = corpus_root(corpus.absolute())
    return prepare_protocol(protocol, root, reader_sexes(root), out_dir.path)
