"""How every program ends: a fault of the user's is a message and an exit code, never a traceback."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from twosec.errors import UserError

OUT_OF_DATE = 75
"""The exit code of a tool that was only asked whether its output is up to date."""

CHECK_VARIABLE = "TWOSEC_CHECK_ONLY"


def program_name() -> str:
    """`steps/compute_mfcc.py`, wherever it was called from."""
    path = Path(sys.argv[0]).absolute()
    return f"{path.parent.name}/{path.name}" if path.suffix == ".py" else path.name


def run_program(work: Callable[[], int | None], name: str = "", failure_code: int = 1) -> NoReturn:
    """`failure_code` is that of any error or crash, so it must be one that no answer has."""
    received: list[int] = []

    def stop(number: int, _: object) -> NoReturn:
        received.append(number)
        sys.exit(128 + number)  # as an exception, so that jobs are cancelled and drafts removed

    for fatal in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(fatal) != signal.SIG_IGN:  # as under nohup
            signal.signal(fatal, stop)
    try:
        code = work()
        sys.stdout.flush()  # an answer that can't be written is none
    except BrokenPipeError:
        code = 128 + signal.SIGPIPE
    except Exception as error:
        code = failure_code
        if not received:
            _report(error, name or program_name())
    # A library may swallow the signal's exception in a callback, or turn it into another.
    sys.exit(128 + received[0] if received else code)


def _report(error: Exception, name: str) -> None:
    if isinstance(error, UserError):
        message = str(error)
    elif isinstance(error, OSError):
        message = f"{error.strerror or error}" + (f": {error.filename}" if error.filename else "")
    elif isinstance(error, MemoryError):
        message = "out of memory; use more jobs, or ask for more with --mem in cmd.sh"
    else:
        sys.excepthook(type(error), error, error.__traceback__)
        message = "it crashed, and gave no result; the lines above say where"
    with suppress(OSError):
        print(f"{name}: error: {message}", file=sys.stderr)
