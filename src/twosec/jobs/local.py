"""Running jobs on this machine, as many at a time as it has cores."""

import contextlib
import functools
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from twosec.jobs.logs import begin_log, end_log, failure, shell_code
from twosec.jobs.request import Request

POLL_SECONDS = 0.005


@dataclass(frozen=True)
class LocalJob:
    log: Path
    command: str
    work: Callable[[], int]
    """Runs in a forked process, and returns the exit code."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_request(request: Request) -> None:
    """What utils/run.py does. Like Kaldi's run.pl, it ignores options that only a scheduler can honour."""
    at_once = request.count("max-jobs-run", max(cores() // request.count("num-threads", 1), 1))
    run_jobs([shell_job(request, number) for number in request.numbers], at_once)


def shell_job(request: Request, number: int) -> LocalJob:
    command = request.command(number)
    return LocalJob(request.log(number), command, functools.partial(_become_shell, command, request))


def run_jobs(jobs: Sequence[LocalJob], at_once: int, on_wait: Callable[[], None] = lambda: None) -> None:
    """Raise if any job failed. The others still run to their end, so that a second try has less to do."""
    codes = run_to_end(jobs, at_once, on_wait)
    if faults := {log: f"failed with exit code {code}" for log, code in codes.items() if code}:
        raise failure(faults, len(jobs))


def run_to_end(
    jobs: Sequence[LocalJob], at_once: int, on_wait: Callable[[], None] = lambda: None
) -> dict[Path, int]:
    """The exit codes, by log. An interruption stops the jobs that are running."""
    waiting = list(reversed(jobs))
    running: dict[int, tuple[LocalJob, float]] = {}
    codes: dict[Path, int] = {}
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                job = waiting.pop()
                running[_start(job)] = (job, time.monotonic())
            youngest = time.monotonic() - max(began for _, began in running.values())
            time.sleep(POLL_SECONDS if youngest > 1 else POLL_SECONDS / 5)  # short jobs come in many rounds
            on_wait()
            for pid in list(running):
                ended, status = os.waitpid(pid, os.WNOHANG)
                if ended:
                    job, began = running.pop(pid)
                    codes[job.log] = shell_code(os.waitstatus_to_exitcode(status))
                    end_log(job.log, time.monotonic() - began, codes[job.log])
    finally:
        for pid in running:
            stop_process_tree(pid)
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, 0)
    return codes


def stop_process_tree(pid: int) -> None:
    """One by one, since jobs stay in their parent's process group so that killing that leaves none."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        top = psutil.Process(pid)
        for process in [top, *top.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()


def _start(job: LocalJob) -> int:
    begin_log(job.log, job.command)
    sys.stdout.flush()
    sys.stderr.flush()
    if pid := os.fork():
        return pid
    code = 1
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        sys.stdout = sys.stderr = job.log.open("a", buffering=1)
        for stream in (1, 2):
            os.dup2(sys.stdout.fileno(), stream)
        code = job.work()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)  # the parent's clean-up is not the child's to run


def _become_shell(command: str, request: Request) -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the command would inherit that
    os.execvpe("bash", ["bash", "-o", "pipefail", "-c", command], os.environ | request.thread_limits())
