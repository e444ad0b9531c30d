"""Job logs: they begin with the command, and end with its time and exit code."""

import os
import socket
import time
from collections.abc import Mapping
from pathlib import Path

from twosec.errors import UserError

SHOWN_LINES = 12


def begin_log(log: Path, command: str) -> None:
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(
        f"# {command}\n# Started at {time.ctime()} on {socket.gethostname()}\n#\n", errors="replace"
    )


def end_log(log: Path, seconds: float, code: int) -> None:
    """In the words of Kaldi's logs, which people's scripts search for."""
    with log.open("a") as file:
        file.write(f"# Accounting: time={seconds:.2f}\n")
        file.write(f"# Ended (code {code}) at {time.ctime()}, elapsed time {seconds:.2f} seconds\n")


def shell_code(returncode: int) -> int:
    """Python gives death by signal N as -N, and shells as 128 + N."""
    return 128 - returncode if returncode < 0 else returncode


def failure(faults: Mapping[Path, str], total: int) -> UserError:
    """The error for failed jobs, given the fault of each, with the end of the first one's log."""
    log, fault = next(iter(faults.items()))
    others = f" ({len(faults)} of {total} jobs failed)" if len(faults) > 1 else ""
    return UserError(
        "\n".join([f"a job {fault}{others}; see {log}", *(f"  {line}" for line in _end_of(log))])
    )


def _end_of(log: Path) -> list[str]:
    if not log.exists():
        return []
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 8192, 0))
        lines = file.read().decode(errors="replace").splitlines()
    return [line for line in lines if not line.startswith("#")][-SHOWN_LINES:]
