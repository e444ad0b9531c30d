"""The options of a recipe: the shared ones, and the commented assignments at the top of its run.sh.

    populations="8 20 40"   # speakers to tell apart
    noise_dir=              # DIR: noise recordings

An option is a path if its name ends in `_config`, or its comment begins with `DIR:` or `FILE:`. If the
comment ends in `(any of: a b c)`, the value is a list of those words.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from twosec.cli.arguments import split_arguments
from twosec.errors import UserError
from twosec.io.conf import Assignment, option_name
from twosec.io.folders import shipped
from twosec.io.text import read_lines
from twosec.jobs.local import cores
from twosec.settings import Option, find_option

LAST_STAGE = 6

_DECLARATION = re.compile(r"(?P<name>[a-z][a-z0-9_]*)=.*?\s+# (?P<help>.+)")
_ANY_OF = re.compile(r"\(any of: (.+)\)$")


@dataclass(frozen=True)
class RecipeScript:
    folder: Path
    about: str
    options: dict[str, Option]


def read_script(path: Path) -> RecipeScript:
    """The script has run as far as its last line, so its defaults are in the environment."""
    lines = [line.text for line in read_lines(path)]
    header = lines[1 : next(index for index, text in enumerate(lines) if not text.startswith("#"))]
    declared = {match["name"]: match["help"] for text in lines if (match := _DECLARATION.fullmatch(text))}
    specific = [
        Option(option_name(name), str, os.environ.get(name, ""), help, ()) for name, help in declared.items()
    ]
    shared = [
        Option(
            "stage",
            int,
            0,
            "first stage: 0 corpus, 1 data, 2 segments, 3 features, 4 train, 5 score, 6 report",
            (),
        ),
        Option("stop-stage", int, LAST_STAGE, "last stage", ()),
        Option(
            "corpus",
            str,
            "",
            "the corpus folder, `download` or `synthetic`; else that of the last run here, or synthetic",
            (),
        ),
        Option("work", str, "", "where data/ and exp/ go; else the recipe's folder", ()),
        Option("nj", int, cores(), "number of jobs", ()),
        Option("cmd", str, os.environ.get("cmd", "utils/run.py"), "the job launcher, from cmd.sh", ()),  # noqa: SIM112
        Option("seed", int, 0, "fixes every random choice", ()),
        Option("config", str, "", "a file of these options; the command line wins", ()),
    ]
    about = "\n".join(text.removeprefix("#").removeprefix(" ") for text in header)
    return RecipeScript(path.absolute().parent, about, {option.name: option for option in shared + specific})


def parse_options(script: RecipeScript, arguments: Sequence[str]) -> dict[str, str]:
    """Every option's value by its variable's name, with paths made absolute."""
    typed, plain = split_arguments(arguments, script.options)
    if plain:
        raise UserError(f"{plain[0]!r} is not an option; put quotes round a value with spaces, or see --help")
    confs = [
        _locate(script, assignment.text, typed=True) for assignment in typed if assignment.name == "config"
    ]
    given = {}
    for assignment in [*(assignment for conf in confs for assignment in _read_options_file(conf)), *typed]:
        try:
            given[assignment.name] = str(find_option(assignment.name, script.options).parse(assignment.text))
        except UserError as error:
            raise assignment.error(error) from None
    values = {}
    for name, option in script.options.items():
        text = given.get(name, option.text)
        if text and (name.endswith("-config") or option.help.startswith(("DIR:", "FILE:"))):
            text = str(_locate(script, text, typed=name in given))
        if name == "network" and Path(text).expanduser().is_file():  # or else it is a hub id
            text = str(_locate(script, text, typed=True))
        if allowed := _ANY_OF.search(option.help):
            for word in set(text.replace(",", " ").split()) - set(allowed[1].split()):
                raise UserError(f"--{name} takes any of {allowed[1]}, not {word!r}")
        values[name.replace("-", "_")] = text
    if not 0 <= int(values["stage"]) <= min(int(values["stop_stage"]), LAST_STAGE):
        raise UserError(f"stages run from 0 to {LAST_STAGE}, and --stage can't be after --stop-stage")
    if int(values["nj"]) < 1:
        raise UserError("--nj is at least 1")
    return values


def _locate(script: RecipeScript, text: str, typed: bool) -> Path:
    """A path as seen from the caller's folder, else from the recipe's, else among the shipped files."""
    for base in [Path.cwd()] * typed + [script.folder, shipped()]:
        if (path := base / os.path.expanduser(text)).exists():  # noqa: PTH111
            return Path(os.path.abspath(path))  # noqa: PTH100  (outputs are named after the link, not its target)
    raise UserError(f"{text} does not exist")


def _read_options_file(path: Path) -> Iterator[Assignment]:
    """Kaldi's recipes take `name=value` lines, and its programs `--name=value`; both are fine here."""
    for line in read_lines(path):
        try:
            text = " ".join(shlex.split(line.text, comments=True))
        except ValueError:
            raise line.error("a quote is not closed") from None
        if not text:
            continue
        if not (match := re.fullmatch(r"(?:--)?(\w[\w-]*)(?: ?= ?| )(.*)", text)):
            raise line.unexpected("name=value")
        yield Assignment(option_name(match[1]), match[2], line)
