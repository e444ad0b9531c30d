"""Kaldi's conf files: one `--name=value` a line, and `#` comments. `--config=FILE` includes another."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from twosec.errors import UserError
from twosec.io.text import Line, read_lines, write_lines
from twosec.settings import Settings, find_option

S = TypeVar("S", bound=Settings)

CONFS_READ: dict[str, str] = {}
"""Fingerprints by path, for the stamps of a tool's outputs."""

_ASSIGNMENT = re.compile(r"--(?P<name>[\w.-]+)(?:\s*=\s*|\s+|$)(?P<value>.*)")
# As in Kaldi, a comment needs no space before it. But a path or a quoted value may have a # in it.
_COMMENT = re.compile(r"""^([^/"'#]*|.*?\s)#.*""")

# Options of Kaldi's feature programs, with the values at which they ask for what twosec does anyway.
_TRUE, _FALSE = ("true", "t", "1", ""), ("false", "f", "0")
_KALDI_NO_OPS = {
    "allow-downsample": _TRUE + _FALSE,  # audio is always resampled
    "allow-upsample": _TRUE + _FALSE,
    "blackman-coeff": ("0.42",),
    "debug-mel": _FALSE,
    "htk-compat": _FALSE,
    "max-feature-vectors": ("-1",),
    "output-format": ("kaldi",),
    "subtract-mean": _FALSE,
    "use-log-fbank": _TRUE,
    "vtln-high": ("-500",),
    "vtln-low": ("100",),
    "vtln-warp": ("1", "1.0"),
}


@dataclass(frozen=True)
class Assignment:
    """An option as a user set it, in a conf (`line`) or on the command line."""

    name: str
    text: str
    line: Line | None = None

    def error(self, message: object) -> UserError:
        return self.line.error(str(message)) if self.line else UserError(str(message))


def option_name(typed: str) -> str:
    """Kaldi takes any letter case, and `_` for `-`."""
    return typed.lower().replace("_", "-")


def is_kaldi_no_op(name: str, text: str) -> bool:
    return text.lower() in _KALDI_NO_OPS.get(name, ())


def read_conf(path: Path | str, _including: tuple[Path, ...] = ()) -> Iterator[Assignment]:
    """The options of a conf in order, with included confs (named relative to it) in their place."""
    from twosec.io.output.fingerprint import fingerprint  # loading a stored model can do without it

    path = Path(path)
    CONFS_READ[str(path.absolute())] = fingerprint(path)
    for line in read_lines(path):
        if not (text := _COMMENT.sub(r"\1", line.text).strip()):
            continue
        if not (match := _ASSIGNMENT.fullmatch(text)):
            raise line.unexpected("--name=value")
        name, value = option_name(match["name"]), _unquoted(match["value"])
        if is_kaldi_no_op(name, value):
            continue
        if name != "config":
            yield Assignment(name, value, line)
            continue
        # Resolving first lets a conf reached through a link find the confs beside the real file.
        chain = (*_including, path.resolve())
        included = chain[-1].parent / value
        if included.resolve() in chain:
            raise line.error(f"{value} includes itself")
        yield from read_conf(included, chain)


def apply_assignments(settings: S, assignments: Iterable[Assignment]) -> S:
    """A copy of `settings` with these options set; the last of a name wins."""
    known = {option.name: option for option in settings.options()}
    values: dict[str, Any] = {}
    sources: dict[str, Assignment] = {}
    for assignment in assignments:
        try:
            values[assignment.name] = find_option(assignment.name, known).parse(assignment.text)
        except UserError as error:
            raise assignment.error(error) from None
        sources[assignment.name] = assignment
    try:
        return settings.with_values(values)
    except UserError as error:
        for named in re.findall(r"--([\w-]+)", str(error)):
            for name, assignment in sources.items():
                if name.rpartition(".")[2] == named:
                    raise assignment.error(error) from None
        raise


def load_settings(cls: type[S], path: Path | str) -> S:
    """A class whose options depend on the values of others builds itself, in a `from_assignments` method."""
    if build := getattr(cls, "from_assignments", None):
        return cast(S, build(read_conf(path)))
    return apply_assignments(cls(), read_conf(path))


def write_conf(path: Path | str, settings: Settings) -> None:
    write_lines(path, (f"--{name}={_quoted(text)}" for name, text in settings.as_text().items()))


def _quoted(value: str) -> str:
    return f'"{value}"' if "#" in value else value


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
