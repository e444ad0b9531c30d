#!/usr/bin/env python3
"""Download a .zip or .tar.gz, check it against its checksum (md5:... or sha256:...), and unpack it.

Example: local/download.py https://example.org/corpus.zip md5:34c047c4749a811287f2c652104d7849 data/download
"""

from twosec.cli.tool import download_tool
from twosec.io.download import download
from twosec.io.output import OutputDir


@download_tool
def main(url: str, checksum: str, out_dir: OutputDir) -> str:
    download(url, checksum, out_dir.path)
    return f"unpacked {url} in {out_dir.final}"
