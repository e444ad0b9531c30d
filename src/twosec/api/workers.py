"""One function on many recordings or speakers, in forked processes that share the loaded model.

Threads would not do, as Python's lock is held for most of the work on a short recording. A recipe's `Jobs`
would write every result to disk, and give none before the last.
"""

import logging
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeVar

from twosec.errors import UserError
from twosec.jobs.local import cores

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

LEAST_ITEMS_PER_WORKER = 4
"""Fewer would hardly repay its start."""
ITEMS_AHEAD_PER_WORKER = 8
"""So many results may wait for an earlier one."""
_NUMBER_BYTES = 4

_sharing_the_cores = 1


class _Outcome(NamedTuple):
    number: int
    result: Any
    error: Exception | None
    remarks: list[logging.LogRecord]
    warned: list[Warning | str]


def thread_count() -> int:
    """This process's share of the cores."""
    return max(cores() // _sharing_the_cores, 1)


def on_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """As `map`, for work that frees Python's lock. Later items are made while the first are worked on."""
    if thread_count() == 1:
        return list(map(function, items))
    with ThreadPoolExecutor(thread_count()) as threads:
        return list(threads.map(function, items))


def in_workers(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int | None = None
) -> Iterator[Result]:
    """As `map`, in up to `jobs` processes, or one a core. Errors, logs and warnings come in order too."""
    if jobs is not None and jobs < 1:
        raise UserError(f"the number of jobs is 1 or more, not {jobs}")
    count = min(jobs or cores(), len(items) // LEAST_ITEMS_PER_WORKER)
    return _forked(function, items, count) if count > 1 and _can_fork() else map(function, items)


def _can_fork() -> bool:
    """Another thread may hold a lock that a child then waits on for ever, and so may macOS's libraries."""
    threads = [thread for thread in threading.enumerate() if not type(thread).__module__.startswith("tqdm")]
    return sys.platform == "linux" and len(threads) == 1 and _sharing_the_cores == 1


def _forked(function: Callable[[Item], Result], items: Sequence[Item], count: int) -> Iterator[Result]:
    """Workers take the items' numbers from one pipe, and each answers through a pipe of its own."""
    from multiprocessing.connection import Pipe, wait

    with ExitStack() as cleanup:
        taking, giving = os.pipe()
        cleanup.callback(os.close, taking)
        cleanup.callback(os.close, giving)
        answers: list[Connection] = []
        for _ in range(count):
            receiving, sending = Pipe(duplex=False)
            answers.append(cleanup.enter_context(receiving))
            with sending:
                if not (pid := os.fork()):
                    # With the parent's ends closed, its death ends the worker too.
                    for descriptor in (giving, *(answer.fileno() for answer in answers)):
                        os.close(descriptor)
                    _work(function, items, count, taking, sending)
                cleanup.callback(_stop, pid)
        given, waiting = 0, dict[int, _Outcome]()
        for number in range(len(items)):
            while given < min(number + ITEMS_AHEAD_PER_WORKER * count, len(items)):
                os.write(giving, given.to_bytes(_NUMBER_BYTES))
                given += 1
            while ready := wait(answers, 0 if number in waiting else None):
                waiting |= {outcome.number: outcome for outcome in map(_receive, ready)}
            yield _result(waiting.pop(number))


def _work(
    function: Callable[[Item], Any], items: Sequence[Item], count: int, taking: int, sending: "Connection"
) -> NoReturn:
    global _sharing_the_cores
    try:
        from logging.handlers import QueueHandler
        from queue import SimpleQueue

        from threadpoolctl import threadpool_limits

        _sharing_the_cores, logged = count, SimpleQueue[logging.LogRecord]()
        threadpool_limits(1)
        log = logging.getLogger("twosec")
        log.handlers, log.propagate = [QueueHandler(logged)], False
        while taken := os.read(taking, _NUMBER_BYTES):
            number, result, failure = int.from_bytes(taken), None, None
            with warnings.catch_warnings(record=True) as warned:
                try:
                    result = function(items[number])
                except Exception as error:
                    error.add_note(f"In a worker: {traceback.format_exc()}")
                    failure = error
            remarks = [logged.get() for _ in range(logged.qsize())]
            sending.send(_Outcome(number, result, failure, remarks, [each.message for each in warned]))
    finally:
        os._exit(0)  # the parent's clean-up is not the child's to run


def _receive(answer: Any) -> _Outcome:
    try:
        outcome: _Outcome = answer.recv()
    except (EOFError, OSError):
        raise UserError(
            "a worker was killed, perhaps for want of memory; try fewer jobs, with --nj"
        ) from None
    return outcome


def _result(outcome: _Outcome) -> Any:
    for record in outcome.remarks:
        logging.getLogger(record.name).handle(record)
    for warning in outcome.warned:
        warnings.warn(warning, stacklevel=1)
    if outcome.error:
        raise outcome.error
    return outcome.result


def _stop(pid: int) -> None:
    with suppress(
        ChildProcessError, ProcessLookupError
    ):  # a caller that ignores SIGCHLD has none to wait for
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
