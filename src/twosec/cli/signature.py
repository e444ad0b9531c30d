"""A function's signature as a command line. By annotation, a parameter is:

Path, list[Path]        an input, or several; its fingerprint decides whether the work is up to date
OutputDir, OutputFile   an output
str, int, list[str]     a plain word
a Settings class        its options, and --config
Jobs                    --nj and --cmd

After `*` come options, as `name: Annotated[type, "help"] = default`. There a `Path | None` is an optional
input, and a Settings class is read from the conf file that the option names.
"""

import inspect
import os
import typing
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twosec.cli.arguments import split_arguments
from twosec.errors import UserError
from twosec.io.conf import Assignment, apply_assignments, load_settings, read_conf
from twosec.io.output import Output
from twosec.jobs.local import cores
from twosec.jobs.pool import Jobs
from twosec.settings import Option, Settings, find_option

CONFIG = Option("config", str, "", "a conf file of these options; the command line wins", ())
NJ = Option("nj", int, cores(), "number of jobs", ())
CMD = Option("cmd", str, "utils/run.py", "the job launcher, with its options", ())


@dataclass
class Call:
    """A parsed command line."""

    values: dict[str, Any] = field(default_factory=dict)
    """By parameter, but for the Jobs."""
    nj: int = NJ.value
    cmd: str = CMD.value
    overrides: list[str] = field(default_factory=list)
    """A sentence for each conf whose options the command line changes."""

    def of_type(self, kind: type) -> list[Any]:
        flat = (
            item for value in self.values.values() for item in (value if isinstance(value, list) else [value])
        )
        return [item for item in flat if isinstance(item, kind)]


class Signature:
    def __init__(self, function: Callable[..., object]) -> None:
        hints = typing.get_type_hints(function, include_extras=True)
        self.words: dict[str, Any] = {}
        self.settings: dict[str, Settings] = {}
        self.keywords: dict[str, Option] = {}
        self.jobs_parameter = ""
        for name, parameter in inspect.signature(function).parameters.items():
            kind = hints[name]
            if parameter.kind is parameter.KEYWORD_ONLY:
                kind, about = typing.get_args(kind)
                default = (
                    ""
                    if parameter.default is None or parameter.default is parameter.empty
                    else parameter.default
                )
                self.keywords[name] = Option(name.replace("_", "-"), kind, default, about, ())
            elif kind is Jobs:
                self.jobs_parameter = name
            elif _is_subclass(kind, Settings):
                self.settings[name] = kind()
            else:
                self.words[name] = kind
        from_settings = [option for settings in self.settings.values() for option in settings.options()]
        shared = ([CONFIG] if from_settings else []) + ([NJ, CMD] if self.jobs_parameter else [])
        self.options = {option.name: option for option in [*shared, *self.keywords.values(), *from_settings]}

    @property
    def usage(self) -> str:
        words = (name.upper() + ("..." if _is_list(kind) else "") for name, kind in self.words.items())
        return " ".join(["[options]", *words])

    def parse(self, arguments: Sequence[str]) -> Call:
        typed, plain = split_arguments(arguments, self.options)
        confs = [
            Path(assignment.text) for assignment in typed if assignment.name == "config" and assignment.text
        ]
        from_confs = [assignment for conf in confs for assignment in read_conf(conf)]
        assignments = [*from_confs, *typed]
        last = {assignment.name: assignment for assignment in assignments}
        call = Call(self._parse_words(plain))
        for assignment in assignments:
            try:
                find_option(assignment.name, self.options)
            except UserError as error:
                raise assignment.error(error) from None
        for name, settings in self.settings.items():
            names = settings.as_text()
            call.values[name] = apply_assignments(
                settings, (assignment for assignment in assignments if assignment.name in names)
            )
        for name, option in self.keywords.items():
            call.values[name] = _keyword(option, last.get(option.name))
        call.nj, call.cmd = _keyword(NJ, last.get("nj")), _keyword(CMD, last.get("cmd"))
        if call.nj < 1:
            raise UserError(f"--nj is at least 1, not {call.nj}")
        call.overrides = self._overrides(from_confs, typed)
        return call

    def _overrides(self, from_confs: Sequence[Assignment], typed: Sequence[Assignment]) -> list[str]:
        wanted = {assignment.name: assignment.text for assignment in typed}
        by_conf: dict[str, list[str]] = {}
        for name, given in {assignment.name: assignment for assignment in from_confs}.items():
            if (
                given.line
                and name in wanted
                and not _same_value(self.options[name], given.text, wanted[name])
            ):
                change = f"--{name}={wanted[name]} (not {given.text})"
                by_conf.setdefault(given.line.path.name, []).append(change)
        return [f"{conf} is used with {', '.join(changes)}" for conf, changes in by_conf.items()]

    def _parse_words(self, plain: list[str]) -> dict[str, Any]:
        spare = len(plain) - len(self.words)
        if spare < 0 or (spare and not any(map(_is_list, self.words.values()))):
            raise UserError(f"expected {self.usage}, found {len(plain)} argument(s); see --help")
        values, words = {}, iter(plain)
        for name, kind in self.words.items():
            if _is_list(kind):
                values[name] = [_word(name, typing.get_args(kind)[0], next(words)) for _ in range(spare + 1)]
            else:
                values[name] = _word(name, kind, next(words))
        return values


def _same_value(option: Option, first: str, second: str) -> bool:
    is_number_or_flag = option.kind in (int, float, bool)
    return bool(option.parse(first) == option.parse(second)) if is_number_or_flag else first == second


def _word(name: str, kind: Any, text: str) -> Any:
    if not text and kind is not str:
        raise UserError(f"{name.upper()} is empty")
    if _is_subclass(kind, Output):
        return kind(Path(os.path.abspath(text)))  # noqa: PTH100  (links stay as the user named them)
    try:
        return kind(text)
    except ValueError:
        raise UserError(f"{name.upper()} is a number, not {text!r}") from None


def _keyword(option: Option, assignment: Assignment | None) -> Any:
    text = assignment.text if assignment else option.text
    if _is_subclass(option.kind, Settings):
        return load_settings(option.kind, Path(text)) if text else option.kind()
    if type(None) in (kinds := typing.get_args(option.kind)):
        return _word(option.name, kinds[0], text) if text else None
    return option.parse(text)


def _is_subclass(kind: Any, base: type) -> bool:
    return typing.get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, base)


def _is_list(kind: Any) -> bool:
    return typing.get_origin(kind) is list
