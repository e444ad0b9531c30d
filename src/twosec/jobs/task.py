"""One job's share of a tool's work."""

import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twosec.errors import UserError
from twosec.io.output.sources import write_sources
from twosec.jobs.messages import read_message, write_message
from twosec.progress import PROGRESS_FILE_VARIABLE

SOURCES = "sources.json"


@dataclass(frozen=True)
class JobFolder:
    """As an argument of `Jobs.map`, this stands for an empty folder of the job's own."""


@dataclass(frozen=True, eq=False)
class Task:
    function: Callable[..., Any]
    part: Any
    shared: dict[str, Any]
    home: Path
    """Where its files, progress and result go."""

    @property
    def progress_file(self) -> Path:
        return self.home / "progress"

    def call(self) -> tuple[Any, list[Path]]:
        """The function's result, and the files that it wrote."""
        arguments, folders = dict(self.shared), []
        for name, value in self.shared.items():
            if isinstance(value, JobFolder):
                # A new name each time: a job left over from a killed run may still be writing to the last.
                self.home.mkdir(parents=True, exist_ok=True)
                folders.append(Path(tempfile.mkdtemp(dir=self.home)))
                arguments[name] = folders[-1]
        result = self.function(self.part, **arguments)
        return result, [path for folder in folders for path in folder.rglob("*")]

    def run(self) -> int:
        """Call the function as a job does, and leave the result on disk. Returns the exit code."""
        os.environ[PROGRESS_FILE_VARIABLE] = str(self.progress_file)
        try:
            outcome = self.call()
            write_sources(self.home / SOURCES)
            write_message(self.home / "result", outcome)
        except (UserError, OSError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 1
        return 0

    def saved(self) -> tuple[Any] | None:
        """The result of a finished run, if the files that it wrote are still in place."""
        try:
            os.listdir(self.home)  # noqa: PTH208  (makes an NFS client look again)
            result, files = read_message(self.home / "result")
        except FileNotFoundError:
            return None
        return (result,) if all(file.exists() for file in files) else None


def run_saved_task(home: Path) -> int:
    """Run the task that `Jobs` left in this folder for a launcher, unless it is finished."""
    function, shared = read_message(home.parent / "shared")
    task = Task(function, read_message(home / "part"), shared, home)
    return 0 if task.saved() else task.run()
