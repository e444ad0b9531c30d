"""How every program ends: a fault of the user's is a message and an exit code, never a traceback."""

import signal
import sys
from collections.abc import Callable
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
    # As exceptions, these let jobs be cancelled and drafts removed on the way out.
    for fatal in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(fatal) != signal.SIG_IGN:  # as under nohup
            signal.signal(fatal, lambda number, _: sys.exit(128 + number))
    try:
        sys.exit(work())
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.strerror or error}" + (f": {error.filename}" if error.filename else "")
    except MemoryError:
        message = "out of memory; use more jobs, or ask for more with --mem in cmd.sh"
    print(f"{name or program_name()}: error: {message}", file=sys.stderr)
    sys.exit(failure_code)
