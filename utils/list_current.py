#!/usr/bin/env python3
"""Print those outputs whose inputs and confs are unchanged, once each and each ended by a NUL.

Example: utils/list_current.py exp/*/scores/test | xargs -0 wc -l
"""

import sys
from pathlib import Path

from twosec.io.output.fingerprint import is_current

if __name__ == "__main__":
    known: dict[str, str] = {}
    if sys.argv[1:] in ([], ["--help"]):
        print(__doc__)
    for path in map(Path, dict.fromkeys(sys.argv[1:])):
        if path.exists() and is_current(path, known):
            print(path, end="\0")
