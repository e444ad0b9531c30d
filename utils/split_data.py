#!/usr/bin/env python3
"""Split a data directory into DATA_DIR/splitN/1, /2, ... as Kaldi does. twosec's tools split by themselves.

There are fewer than N parts if there are fewer speakers (or utterances).

Example: utils/split_data.py data/train 4
"""

from pathlib import Path
from typing import Annotated

from twosec.cli.tool import tool
from twosec.errors import UserError
from twosec.io.datadir_reader import read_data_dir
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import Stamp


@tool
def main(
    data_dir: Path,
    n: int,
    *,
    per_utt: Annotated[bool, "let a speaker's utterances go to several parts"] = False,
) -> str:
    if n < 1:
        raise UserError(f"N is at least 1, not {n}")
    parts = read_data_dir(data_dir).split(n, per_utt)
    out = OutputDir(data_dir / f"split{len(parts)}{'utt' if per_utt else ''}")
    with out.drafting():
        for number, part in enumerate(parts, 1):
            part.write(out.path / str(number))
        out.publish(Stamp(key="split", tool="split_data.py"))
    return f"{len(parts)} parts in {out.final}"
