"""One BLAS thread for as long as a call of the API lasts, as the command has throughout.

Our matrices are small, so more threads gain nothing. They wait by spinning, and on a machine with other work
that makes a call several times slower.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock, _limit, _calls = threading.Lock(), ExitStack(), 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so of calls that overlap, the first sets it and the last lifts it."""
    global _calls
    with _lock:
        if not _calls and os.environ.get("OMP_NUM_THREADS") != "1":
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _calls += 1
    try:
        yield
    finally:
        with _lock:
            _calls -= 1
            if not _calls:
                _limit.close()


@cache
def _libraries() -> Any:
    """Finding them takes as long as a short call does."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
