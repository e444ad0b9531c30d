"""Several data directories in one call of a tool, which spares the start of Python for each."""

from collections.abc import Sequence
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.datadir_reader import read_data_dir

TRIALS = "trials"
"""The file in a test directory that lists its trials."""


def read_by_name(folders: Sequence[Path]) -> dict[str, DataDir]:
    """By the last part of each path, after which the outputs are named."""
    names = [folder.absolute().name for folder in folders]
    for name in names:
        if names.count(name) > 1 or name == "..":
            raise UserError(f"outputs are named after the data directories, so {name!r} won't do; rename one")
    return dict(zip(names, map(read_data_dir, folders), strict=True))
