"""What differs between Slurm and Grid Engine: submitting an array, asking after it, and cancelling it."""

import getpass
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol
from xml.etree import ElementTree

from twosec.errors import UserError
from twosec.jobs.request import Request
from twosec.jobs.site_conf import submit_command

ALIVE, SUCCEEDED = "alive", "succeeded"

# A scheduler that takes longer to answer is asked again later.
ANSWER_SECONDS = 20


class Scheduler(Protocol):
    conf_name: str
    task_variable: str

    def submit(self, request: Request, conf: Path, script: Path) -> str:
        """Queue tasks 1 to N, which run in the script's folder and print to its `out`. Returns their id."""

    def states(self, array: str) -> Mapping[int, str] | None:
        """ALIVE, SUCCEEDED or the fault of each task that it still knows; None if it doesn't answer."""

    def cancel(self, array: str) -> None: ...


class Slurm:
    conf_name = "slurm.conf"
    task_variable = "SLURM_ARRAY_TASK_ID"

    FAULTS = frozenset(
        {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
    )

    def submit(self, request: Request, conf: Path, script: Path) -> str:
        options = _site_options(request)
        limit = f"%{request.count('max-jobs-run', 1)}" if options.pop("max-jobs-run", None) else ""
        array_options = [
            "--parsable",
            f"--array=1-{len(request.numbers)}{limit}",
            "--output=out",
            "--open-mode=append",
        ]
        return _submit(
            [*submit_command(conf, options), *request.native_options, *array_options, script.name],
            script.parent,
            conf,
        )

    def states(self, array: str) -> Mapping[int, str] | None:
        # squeue needs no accounting database, and remembers an ended job for five minutes by default.
        number, cluster = self._parts(array)
        answer = _ask(
            [
                "squeue",
                *cluster,
                "--noheader",
                "--array",
                "--states=all",
                "--format=%K %T",
                f"--jobs={number}",
            ]
        )
        if answer is None or answer.returncode:
            return {} if answer and "Invalid job id" in answer.stderr else None
        return {
            int(task): f"ended as {state}"
            if state in self.FAULTS
            else SUCCEEDED
            if state == "COMPLETED"
            else ALIVE
            for task, state in re.findall(r"^(\d+) (\w+)", answer.stdout, re.MULTILINE)
        }

    def cancel(self, array: str) -> None:
        number, cluster = self._parts(array)
        _ask(["scancel", *cluster, number])

    def _parts(self, array: str) -> tuple[str, list[str]]:
        """On a site with several clusters, a number means nothing without the option that names its own."""
        number, _, cluster = array.partition(";")
        return number, [f"--clusters={cluster}"] if cluster else []


class GridEngine:
    conf_name = "queue.conf"
    task_variable = "SGE_TASK_ID"

    def submit(self, request: Request, conf: Path, script: Path) -> str:
        array_options = ["-terse", "-cwd", "-j", "y", "-o", "out", "-t", f"1-{len(request.numbers)}"]
        command = submit_command(conf, _site_options(request))
        return _submit([*command, *request.native_options, *array_options, script.name], script.parent, conf)

    def states(self, array: str) -> Mapping[int, str] | None:
        answer = _ask(["qstat", "-xml", "-g", "d", "-u", getpass.getuser()])
        if answer is None or answer.returncode:
            return None
        return {
            int(job.findtext("tasks", "1")): "is in Grid Engine's error state"
            if "E" in job.findtext("state", "")
            else ALIVE
            for job in ElementTree.fromstring(answer.stdout).iter("job_list")
            if job.findtext("JB_job_number") == array
        }

    def cancel(self, array: str) -> None:
        _ask(["qdel", array])


def _site_options(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.options.items() if name != "config"}


def _submit(command: Sequence[str], folder: Path, conf: Path) -> str:
    try:
        answer = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    except FileNotFoundError:
        raise UserError(f"there is no {command[0]} here; off a cluster, use utils/run.py in cmd.sh") from None
    # Slurm answers `ID` or `ID;cluster`, and Grid Engine `ID.1-N:1`.
    if answer.returncode or not (
        ids := re.findall(r"^(\d+(?:;\S+)?)(?:\..*)?\s*$", answer.stdout, re.MULTILINE)
    ):
        said = " ".join((answer.stderr or answer.stdout).split())
        raise UserError(f"{command[0]} refused the jobs: {said} (the site's settings are in {conf})")
    return str(ids[-1])


def _ask(command: Sequence[str]) -> "subprocess.CompletedProcess[str] | None":
    try:
        # In a session of its own, a second Ctrl-C can't stop a cancellation.
        return subprocess.run(
            command, capture_output=True, text=True, timeout=ANSWER_SECONDS, start_new_session=True
        )
    except subprocess.TimeoutExpired:
        return None
