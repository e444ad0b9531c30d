"""Spreading a library function over jobs, here or through a cluster's launcher."""

import itertools
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from twosec.errors import UserError
from twosec.io.output.sources import add_job_sources, edited, read_sources, write_sources
from twosec.jobs.local import LocalJob, cores, run_jobs
from twosec.jobs.messages import write_message
from twosec.jobs.task import SOURCES, JobFolder, Task
from twosec.progress import REFRESH_SECONDS, fraction_done, progress_bar

T = TypeVar("T")
R = TypeVar("R")

JOB_FOLDER: Any = JobFolder()

# NFS clients may remember for a minute that a file was absent.
LATE_FILE_SECONDS = 75


class Jobs:
    """`--nj` and `--cmd`. `Jobs()` does the work in this process.

    Results stay in `scratch`, so a tool that is run again after a fault repeats only the unfinished jobs.
    """

    def __init__(
        self, count: int = 1, cmd: str = "", logs: Path | None = None, scratch: Path | None = None
    ) -> None:
        try:
            self.count, self._launcher = count, shlex.split(cmd)
        except ValueError:
            raise UserError(f"--cmd has a quote that is not closed: {cmd}") from None
        if scratch is None:
            self._temporary = tempfile.TemporaryDirectory(prefix="twosec-")
            scratch = Path(self._temporary.name)
        self._scratch, self._logs = scratch, logs or scratch
        self._rounds = itertools.count(1)

    @property
    def local_cores(self) -> int:
        """Those that work in this process may use between rounds. A cluster's jobs have theirs elsewhere."""
        return min(self.count, cores()) if self._is_plainly_local() else 1

    def split(self, items: Sequence[T]) -> list[Sequence[T]]:
        """Consecutive parts of even size, one a job; fewer if there are fewer items."""
        count = max(min(self.count, len(items)), 1)
        return [items[len(items) * job // count : len(items) * (job + 1) // count] for job in range(count)]

    def map(self, function: Callable[..., R], parts: Sequence[Any], name: str, /, **shared: Any) -> list[R]:
        """`function(part, **shared)` for each part, one job each, with logs `name`.JOB.log.

        The function, its arguments and its result must fit `twosec.jobs.messages`. To write files, a job
        takes an argument given as JOB_FOLDER, and returns their paths for the caller to move.
        """
        return list(self.results(function, parts, name, **shared))

    def results(
        self, function: Callable[..., R], parts: Sequence[Any], name: str, /, **shared: Any
    ) -> Iterator[R]:
        """As `map`, but one result at a time, so that adding them up takes no more memory with more jobs."""
        round_folder = self._scratch / f"{next(self._rounds)}-{name}-{len(parts)}"
        tasks = [
            Task(function, part, shared, round_folder / str(number)) for number, part in enumerate(parts, 1)
        ]
        if self._is_plainly_local() and (len(tasks) == 1 or self.count == 1):
            return (task.call()[0] for task in tasks)
        if unfinished := [task for task in tasks if task.saved() is None]:
            for task in unfinished:
                task.home.mkdir(parents=True, exist_ok=True)
            write_sources(round_folder / SOURCES)  # the code that made the jobs' arguments
            with _watching(unfinished, name) as on_wait:
                if self._is_plainly_local():
                    self._fork(unfinished, name, on_wait)
                else:
                    first, last = tasks.index(unfinished[0]), tasks.index(unfinished[-1])
                    self._launch(tasks[first : last + 1], name, on_wait)
        deadline = time.monotonic() + LATE_FILE_SECONDS
        return (self._result(task, name, deadline) for task in tasks)

    def _is_plainly_local(self) -> bool:
        """utils/run.py with no options would only start Python again for each job; forking is instant."""
        return len(self._launcher) <= 1 and all(word.endswith("utils/run.py") for word in self._launcher)

    def _fork(self, tasks: list[Task], name: str, on_wait: Callable[[], None]) -> None:
        command = f"{shlex.join(sys.argv)}  # {name}, part"
        jobs = [
            LocalJob(self._log(name, task.home.name), f"{command} {task.home.name}", task.run)
            for task in tasks
        ]
        run_jobs(jobs, min(self.count, cores()), on_wait)

    def _launch(self, tasks: list[Task], name: str, on_wait: Callable[[], None]) -> None:
        round_folder = tasks[0].home.parent
        write_message(round_folder / "shared", (tasks[0].function, tasks[0].shared))
        for task in tasks:
            write_message(task.home / "part", task.part)
        # Launchers replace the variable's name wherever it stands, in a user's folder names too.
        variable = "JOB"
        while variable in f"{round_folder} {self._logs} {sys.executable}":
            variable += "_"
        # Finished jobs within the range find their result and end at once.
        numbers = f"{variable}={tasks[0].home.name}:{tasks[-1].home.name}"
        worker = [sys.executable, "-P", "-m", "twosec.cli.job", str(round_folder / variable)]
        self._logs.mkdir(parents=True, exist_ok=True)
        try:
            launcher = subprocess.Popen([*self._launcher, numbers, str(self._log(name, variable)), *worker])
        except OSError as error:
            raise UserError(f"can't run --cmd {self._launcher[0]}: {error.strerror}") from None
        try:
            while launcher.poll() is None:
                time.sleep(0.02)
                on_wait()
        finally:
            launcher.terminate()
            launcher.wait()
        if launcher.returncode:
            raise UserError(f"the {name} jobs failed; their logs are {self._log(name, '*')}")

    def _result(self, task: Task, name: str, deadline: float) -> Any:
        while (saved := task.saved()) is None:
            if time.monotonic() > deadline:
                log = self._log(name, task.home.name)
                raise UserError(
                    f"a job left no result; is {self._scratch} on a disk that all nodes share? See {log}"
                )
            time.sleep(0.2)
        add_job_sources(read_sources(task.home / SOURCES))
        return saved[0]

    def _log(self, name: str, number: str) -> Path:
        return self._logs / f"{name}.{number}.log"


def can_resume(scratch: Path) -> bool:
    """Whether an interrupted run left results here, and none of the code behind them has been edited."""
    records = [*scratch.glob(f"*/{SOURCES}"), *scratch.glob(f"*/*/{SOURCES}")]
    return bool(records) and not any(edited(read_sources(record)) for record in records)


@contextmanager
def _watching(tasks: list[Task], name: str) -> Iterator[Callable[[], None]]:
    """Yields the function that refreshes one progress bar for all the jobs."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    due = 0.0

    def refresh() -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + REFRESH_SECONDS
            bar.update(max(sum(fraction_done(task.progress_file) for task in tasks) - bar.n, 0))

    with progress_bar(
        name, total=len(tasks), miniters=0, bar_format="{l_bar}{bar}| {elapsed}<{remaining}"
    ) as bar:
        yield refresh
