"""The commands in scp files, which end in `|`."""

import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple


class Piped(NamedTuple):
    output: IO[bytes]
    """An unbuffered file on disk, where a long output costs no memory and can be read in any order."""
    failed: bool
    outcome: str
    """How the command ended, for messages."""


@contextmanager
def run_piped(source: str, named: bool = False) -> Iterator[Piped]:
    """A file that isn't `named` is gone even after a kill."""
    with (tempfile.NamedTemporaryFile if named else tempfile.TemporaryFile)(buffering=0) as spool:
        command = ["bash", "-o", "pipefail", "-c", source.removesuffix("|")]
        run = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=spool, stderr=subprocess.PIPE)
        said = " ".join(run.stderr.decode(errors="replace").split())[-300:]
        outcome = f"`{source}` exited with code {run.returncode}" + (f" and said: {said}" if said else "")
        spool.seek(0)
        yield Piped(spool, bool(run.returncode), outcome)
