#!/usr/bin/env python3
"""Download the parts of LibriSpeech that a protocol's lists name, after saying how large they are.

Example: local/download_librispeech.py conf/two_second_protocol data/download
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import download_tool
from twosec.corpora.librispeech import ARCHIVES_URL, PARTS
from twosec.errors import UserError
from twosec.io.download import download
from twosec.io.output import OutputDir
from twosec.pipeline.protocol import read_protocol


@download_tool
def main(
    protocol: Path,
    out_dir: OutputDir,
    *,
    url: Annotated[str, "the folder that has the archives"] = ARCHIVES_URL,
) -> str:
    sets = read_protocol(protocol, None).values()
    names = sorted({one.source.partition("/")[0] for data in sets for one in data.utterances})
    if unknown := [name for name in names if name not in PARTS]:
        raise UserError(
            f"the protocol needs {unknown[0]!r}, and only {', '.join(PARTS)} can be downloaded; "
            "fetch the audio yourself, and give --corpus its folder"
        )
    sizes = ", ".join(f"{name} {PARTS[name].gigabytes} GB" for name in names)
    total = sum(PARTS[name].gigabytes for name in names)
    print(f"downloading about {total:.1f} GB ({sizes}); unpacking needs twice that", flush=True)
    for name in names:
        download(f"{url}/{name}.tar.gz", PARTS[name].checksum, out_dir.path)
    return f"unpacked {len(names)} part(s) in {out_dir.final}"
