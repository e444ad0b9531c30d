"""Running a request as a scheduler's array job, and watching it to its end.

Each task leaves its exit code in a file, which is cheap to watch. The scheduler is asked only now and then,
to notice the tasks that died without leaving one.
"""

import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from twosec.io.folders import shipped
from twosec.jobs.logs import failure
from twosec.jobs.node import read_exit_codes, write_request
from twosec.jobs.request import Request
from twosec.jobs.schedulers import ALIVE, SUCCEEDED, Scheduler

FILE_POLL_SECONDS = 0.1
SCHEDULER_POLL_SECONDS = 5.0

# How long a task may be gone from the queue before its file shows on this machine.
LATE_FILE_SECONDS = 15.0

SCRIPT = """\
#!/bin/bash
#$ -S /bin/bash
export PATH={path}
cd {cwd} || exit
exec {python} -P -m twosec.jobs.node {folder} "${task}"
"""


def run_on_cluster(scheduler: Scheduler, request: Request) -> None:
    """Returns when every task has succeeded. The first failure, or an interruption, cancels the rest."""
    recipe_conf = Path("conf", scheduler.conf_name)
    conf = Path(
        request.options.get("config") or (recipe_conf if recipe_conf.exists() else shipped(str(recipe_conf)))
    )
    first_log = request.log(request.numbers[0]).absolute()
    first_log.parent.mkdir(parents=True, exist_ok=True)
    for number in request.numbers:  # so that an old log never passes for that of a task that didn't start
        request.log(number).unlink(missing_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="queue.", dir=first_log.parent))
    write_request(folder, request)
    # Schedulers name the job after its script, and Grid Engine allows no digit first.
    script = folder / ("twosec-" + re.sub(r"\W", "_", first_log.name.partition(".")[0], flags=re.ASCII))
    words = {"path": os.environ["PATH"], "cwd": Path.cwd(), "python": sys.executable, "folder": folder}
    script.write_text(
        SCRIPT.format(
            task=scheduler.task_variable, **{name: shlex.quote(str(word)) for name, word in words.items()}
        )
    )
    with ExitStack() as on_fault:
        with _interruptions_held():  # until the array's id is known, it could not be cancelled
            array = scheduler.submit(request, conf, script)
            on_fault.callback(scheduler.cancel, array)
        if faults := _watch(scheduler, array, folder, len(request.numbers)):
            logs = {request.log(request.numbers[task - 1]): fault for task, fault in sorted(faults.items())}
            _pass_on_messages(folder / "out", next(iter(logs)))
            raise failure(logs, len(request.numbers))
        on_fault.pop_all()
    shutil.rmtree(folder, ignore_errors=True)


def _watch(scheduler: Scheduler, array: str, folder: Path, count: int) -> dict[int, str]:
    """Wait for every task's success, or the first failures. Returns their faults."""
    pending = set(range(1, count + 1))
    gone_since: dict[int, float] = {}
    next_question = time.monotonic() + SCHEDULER_POLL_SECONDS
    while pending:
        time.sleep(FILE_POLL_SECONDS)
        codes = read_exit_codes(folder, pending)
        faults = {task: f"failed with exit code {code}" for task, code in codes.items() if code}
        pending -= codes.keys()
        if pending and not faults and (now := time.monotonic()) > next_question:
            next_question = now + SCHEDULER_POLL_SECONDS
            # Writing to a folder makes an NFS client drop what it remembers of it.
            (folder / "poll").touch()
            (folder / "poll").unlink()
            if (states := scheduler.states(array)) is None:
                continue
            pending -= {task for task, state in states.items() if state == SUCCEEDED}
            gone_since = {task: gone_since.get(task, now) for task in pending - states.keys()}
            faults = {task: states[task] for task in pending & states.keys() if states[task] != ALIVE}
            faults |= {
                task: "was killed or cancelled"
                for task, then in gone_since.items()
                if now - then >= LATE_FILE_SECONDS
            }
        if faults:
            return faults
    return {}


def _pass_on_messages(messages: Path, log: Path) -> None:
    """What the scheduler printed, such as a time limit being reached, belongs in the log that is named."""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as file:
        file.write(messages.read_bytes() if messages.exists() else b"The scheduler never started this job.\n")


@contextmanager
def _interruptions_held() -> Iterator[None]:
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
