"""The command line that every launcher takes, which is Kaldi's."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError

USAGE = """\
[--mem 4G] [--num-threads N] [--time T] [--max-jobs-run N] [JOB=1:N] log/x.JOB.log command ...

Blocks until every job has ended, and fails if any fails. JOB is replaced by the job's number in the log's
name and in the command. Each word of the command stays one word, but an escaped
\\|, \\>, \\< or \\&\\& is the shell's."""

MAX_JOBS = 100_000

_RANGE = re.compile(r"([A-Za-z_]\w*)=([0-9]{1,9})(?::([0-9]{1,9}))?")
_SHELL_OPERATORS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>>", "2>&1"}
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


@dataclass(frozen=True)
class Request:
    options: dict[str, str]
    """By name, with `-` between words. A scheduler's conf gives them their meaning."""
    native_options: list[str]
    """Single-dash options, such as `-q all.q`, which go to the scheduler as they are."""
    variable: str | None
    numbers: range
    log_pattern: str
    words: list[str]

    def log(self, number: int | str) -> Path:
        return Path(self._filled(self.log_pattern, number))

    def command(self, number: int) -> str:
        words = (self._filled(word, number) for word in self.words)
        return " ".join(word if word in _SHELL_OPERATORS else shlex.quote(word) for word in words)

    def count(self, name: str, default: int) -> int:
        text = self.options.get(name, str(default))
        if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
            raise UserError(f"--{name} takes a whole number from 1 up, not {text!r}")
        return int(text)

    def thread_limits(self) -> dict[str, str]:
        """Environment variables that keep a job's BLAS to the cores that it was given."""
        return dict.fromkeys(_THREAD_VARIABLES, str(self.count("num-threads", 1)))

    def _filled(self, text: str, number: int | str) -> str:
        return text.replace(self.variable, str(number)) if self.variable else text


def parse_request(arguments: Sequence[str]) -> Request:
    words, options, native = list(arguments), {}, list[str]()
    variable, numbers = None, range(1, 2)
    while words:
        if words[0].startswith("--"):
            name, equals, value = words.pop(0)[2:].partition("=")
            options[name.replace("_", "-")] = value if equals or not words else words.pop(0)
        elif words[0].startswith("-"):
            size = {"-V": 1, "-pe": 3}.get(words[0], 2)
            native, words = native + words[:size], words[size:]
        elif variable is None and (match := _RANGE.fullmatch(words[0])):
            variable, numbers = match[1], range(int(match[2]), int(match[3] or match[2]) + 1)
            if not 0 < len(numbers) <= MAX_JOBS or numbers[0] < 1:
                raise UserError(f"{words[0]}: jobs count from 1 upwards, and there are at most {MAX_JOBS}")
            del words[0]
        else:
            break
    if len(words) < 2:
        raise UserError(f"expected a log file and a command: {USAGE.splitlines()[0]}")
    if variable and len(numbers) > 1 and variable not in words[0]:
        raise UserError(f"the jobs would share the log {words[0]}; put {variable} in its name")
    return Request(options, native, variable, numbers, words[0], words[1:])
