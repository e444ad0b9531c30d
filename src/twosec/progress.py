"""Progress bars, on a terminal only. A job has no terminal: it leaves its count in a file for its parent."""

import contextlib
import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

PROGRESS_FILE_VARIABLE = "TWOSEC_PROGRESS_FILE"
REFRESH_SECONDS = 0.2


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, and show how far the caller has come."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    # Taking the variable away leaves the file to the outermost loop.
    if total and (path := os.environ.pop(PROGRESS_FILE_VARIABLE, None)):
        yield from _counted_in_file(items, total, Path(path))
    elif sys.stderr.isatty():
        yield from progress_bar(what, iterable=items, total=total)
    else:
        yield from items


def progress_bar(what: str, **tqdm_options: Any) -> Any:
    from tqdm import tqdm

    return tqdm(desc=what, leave=False, delay=0.5, dynamic_ncols=True, **tqdm_options)


def fraction_done(path: Path) -> float:
    """What a job last wrote to its progress file."""
    with contextlib.suppress(OSError, ValueError):  # not there yet, or caught in mid-write
        return float(path.read_text())
    return 0.0


def _counted_in_file(items: Iterable[T], total: int, path: Path) -> Iterator[T]:
    due = 0.0
    for done, item in enumerate(items):
        if time.monotonic() > due:
            path.write_text(f"{done / total:.4f}")
            due = time.monotonic() + REFRESH_SECONDS
        yield item
    path.write_text("1")
