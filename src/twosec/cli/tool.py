"""Makes a function a tool of steps/, utils/ or local/.

    @tool
    def main(data_dir: Path, out_dir: OutputDir, settings: CepstraSettings, jobs: Jobs) -> str:
        ...

`twosec.cli.signature` says how parameters become arguments. The module's docstring is the help, and the
text returned is the summary line. Work whose inputs, settings and code are unchanged is skipped.
"""

import os
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from twosec import __version__
from twosec.cli.arguments import help_text, wants_help
from twosec.cli.exits import CHECK_VARIABLE, OUT_OF_DATE, program_name, run_program
from twosec.cli.signature import Call, Signature
from twosec.errors import UserError
from twosec.io.conf import CONFS_READ
from twosec.io.output import Output
from twosec.io.output.fingerprint import Stamp, digest, fingerprint, log_reliance
from twosec.io.output.sources import edited, source_name, sources_run
from twosec.io.text import NOTES
from twosec.jobs.pool import Jobs, can_resume
from twosec.settings import Settings, format_value


def tool(function: Callable[..., str], may_skip: bool = True, track_code: bool = True) -> Callable[..., str]:
    """Runs the function at once, if its module is the program."""
    if function.__module__ == "__main__":
        run_program(lambda: _run(function, sys.argv[1:], may_skip, track_code))
    return function


def report_tool(function: Callable[..., str]) -> Callable[..., str]:
    """Never skipped, as results may go out of date while their own files stay the same."""
    return tool(function, may_skip=False)


def download_tool(function: Callable[..., str]) -> Callable[..., str]:
    """Not redone when code is edited, as a checksum fixes what it fetches."""
    return tool(function, track_code=False)


def _run(function: Callable[..., str], arguments: list[str], may_skip: bool, track_code: bool) -> int:
    signature = Signature(function)
    if wants_help(arguments):
        about = sys.modules["__main__"].__doc__ or ""
        print(help_text(about, f"{program_name()} {signature.usage}", signature.options.values()))
        return 0
    call = signature.parse(arguments)
    outputs: list[Output] = call.of_type(Output)
    if os.environ.get(CHECK_VARIABLE):
        return _check(outputs, _stamp(call))
    for path in call.of_type(Path):
        if not path.exists():
            raise UserError(f"{path} does not exist")
    for override in call.overrides:
        _report(override)
    if not outputs:
        jobs = {signature.jobs_parameter: Jobs(call.nj, call.cmd)} if signature.jobs_parameter else {}
        _report(function(**call.values, **jobs))
        log_reliance("code", sources_run())
        return 0
    with ExitStack() as stack:
        for output in outputs:
            stack.enter_context(output.drafting())
        stamp = _stamp(call)
        if may_skip and all(finished := [output.finished(stamp) for output in outputs]) and finished[0]:
            _report(finished[0].summary, " (up to date)")
        else:
            _report(_make(function, call, signature.jobs_parameter, stamp, track_code))
        log_reliance("code", outputs[0].stamp().code)
    return 0


def _make(
    function: Callable[..., str], call: Call, jobs_parameter: str, stamp: Stamp, track_code: bool
) -> str:
    outputs: list[Output] = call.of_type(Output)
    scratch = outputs[0].bookkeeping(".jobs")
    # The finished jobs of an interrupted run are used again, but only for the very same work.
    resumable = scratch / digest(stamp.key, call.nj)
    if not can_resume(resumable):
        shutil.rmtree(scratch, ignore_errors=True)
    logs = outputs[0].folder / "log" if outputs[0].is_folder else outputs[0].bookkeeping(".log")
    jobs = {jobs_parameter: Jobs(call.nj, call.cmd, logs, resumable)} if jobs_parameter else {}
    summary = function(**call.values, **jobs)
    if call.overrides and outputs[0].is_folder:  # so that a recipe's report says it too
        with (outputs[0].path / NOTES).open("a", encoding="utf-8") as notes:
            notes.writelines(f"For {program_name()}, {override}.\n" for override in call.overrides)
    for output in outputs:
        output.publish(replace(stamp, summary=summary, code=sources_run() if track_code else {}))
    shutil.rmtree(scratch, ignore_errors=True)
    return summary


def _stamp(call: Call) -> Stamp:
    """What the outputs of this call depend on. The number of jobs and the launcher are not part of it."""
    settings: dict[str, str] = {}
    for name, value in call.values.items():
        if isinstance(value, Settings):
            prefix = "" if name == "settings" else f"{name}."
            settings |= {prefix + option: text for option, text in value.as_text().items()}
        else:
            settings[name] = " ".join(map(_text, value if isinstance(value, list) else [value]))
    inputs = {_text(path): fingerprint(path) for path in call.of_type(Path)}
    key = digest(__version__, source_name(sys.argv[0]), settings, inputs)
    return Stamp(key, Path(sys.argv[0]).name, settings, inputs, confs=dict(CONFS_READ))


def _text(value: object) -> str:
    if isinstance(value, Output):
        return str(value.final)
    return os.path.abspath(value) if isinstance(value, Path) else format_value(value)  # noqa: PTH100


def _check(outputs: list[Output], stamp: Stamp) -> int:
    for output in outputs:
        if not (finished := output.finished(stamp)):
            reason = "".join(f", as {name} was edited" for name in edited(output.stamp().code)[:1])
            print(f"{output.final} is {'out of date' + reason if output.final.exists() else 'missing'}")
            return OUT_OF_DATE
        log_reliance("code", finished.code)
    return 0


def _report(summary: str, remark: str = "") -> None:
    """Paths in the recipe's work folder are shown from there on."""
    if work := os.environ.get("TWOSEC_WORK"):
        summary = summary.replace(f" {work}/", " ")
    first, newline, rest = summary.partition("\n")
    print(f"{program_name()}: {first}{remark}{newline}{rest}", flush=True)
