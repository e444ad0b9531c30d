#!/usr/bin/env python3
"""Make the checkout's Python environment, .venv. path.sh calls this; several may do so at once."""

import compileall
import fcntl
import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)
NEWEST_TESTED_PYTHON = (3, 14)
PYTHON_REMEDY = "name a Python from {}.{} to {}.{} with PYTHON=/path/to/python3".format(
    *OLDEST_PYTHON, *NEWEST_TESTED_PYTHON
)


def make_environment(root: Path) -> None:
    folder = root / ".venv"
    mark = folder / "installed"
    with (root / ".venv.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        usable = mark.exists() and mark.read_text().rstrip("\n") == str(root)
        if usable and mark.stat().st_mtime_ns > (root / "pyproject.toml").stat().st_mtime_ns:
            return
        print(f"Installing twosec and its libraries in {folder}; this takes a minute, once.", file=sys.stderr)
        if not usable:
            # Only a folder that is an environment is cleared.
            venv.create(folder, clear=(folder / "pyvenv.cfg").exists(), with_pip=True, symlinks=True)
        pip = [str(folder / "bin/python3"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
        subprocess.run([*pip, "install", "--editable", ".[test]"], cwd=root, stdout=sys.stderr, check=True)
        # pip leaves an editable package uncompiled, and Python can't catch up if bytecode writing is off.
        compileall.compile_dir(root / "src", quiet=1)
        mark.write_text(str(root))


if __name__ == "__main__":
    if sys.argv[1:]:
        print(__doc__)
        sys.exit(sys.argv[1:] != ["--help"])
    if sys.version_info[:2] < OLDEST_PYTHON:
        sys.exit(f"path.sh: error: this Python is too old for twosec; {PYTHON_REMEDY}")
    try:
        make_environment(Path(__file__).resolve().parents[1])
    except (OSError, subprocess.CalledProcessError) as error:
        reason = str(error)
        if sys.version_info[:2] > NEWEST_TESTED_PYTHON:
            reason = f"{reason}\nSome libraries may not be built for this Python yet; {PYTHON_REMEDY}"
        sys.exit(f"path.sh: error: can't make the Python environment: {reason}")
