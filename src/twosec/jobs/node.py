"""What runs on a cluster's node, `python -m twosec.jobs.node FOLDER TASK`, and the files that it shares."""

import json
import sys
from collections.abc import Set
from dataclasses import asdict
from pathlib import Path

from twosec.jobs.local import run_to_end, shell_job
from twosec.jobs.request import Request


def write_request(folder: Path, request: Request) -> None:
    fields = asdict(request) | {"numbers": [request.numbers.start, request.numbers.stop]}
    (folder / "request.json").write_text(json.dumps(fields))


def read_exit_codes(folder: Path, tasks: Set[int]) -> dict[int, int]:
    """The code is in the file's name, so that it can't be seen half written."""
    ended = (path.name.split(".")[1:] for path in folder.glob("exit.*.*"))
    return {int(task): int(code) for task, code in ended if int(task) in tasks}


def run_task(folder: Path, task: int) -> int:
    fields = json.loads((folder / "request.json").read_text())
    request = Request(**fields | {"numbers": range(*fields["numbers"])})
    (code,) = run_to_end([shell_job(request, request.numbers[task - 1])], at_once=1).values()
    (folder / f"exit.{task}.{code}").touch()
    return min(code, 1)  # to Grid Engine, 99 and 100 mean "queue me again"


if __name__ == "__main__":
    sys.exit(run_task(Path(sys.argv[1]), int(sys.argv[2])))
