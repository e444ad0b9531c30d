#!/usr/bin/env python3
"""Mend a data directory in place: sort it, make spk2utt, and drop repeated lines and incomplete utterances.

The tables as they were go to DATA_DIR/.backup/1, then /2 and so on.

Example: utils/fix_data_dir.py data/train
"""

from pathlib import Path

from twosec.cli.tool import tool
from twosec.io.data.repair import fix_data_dir


@tool
def main(data_dir: Path) -> str:
    data, dropped, backup = fix_data_dir(data_dir)
    if not backup:
        return f"{data_dir} needed nothing, and has {data}"
    reasons = "".join(f"\n  {key} {reason}" for key, reason in list(dropped.items())[:10])
    return f"kept {data} and dropped {len(dropped)}; their list and the old tables are in {backup}{reasons}"
