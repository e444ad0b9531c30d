"""Kaldi-style command lines: `--name value` or `--name=value`, anywhere among the plain words."""

import shutil
import textwrap
from collections.abc import Iterable, Mapping, Sequence

from twosec.errors import UserError
from twosec.io.conf import Assignment, is_kaldi_no_op, option_name
from twosec.settings import Option, find_option


def wants_help(arguments: Sequence[str]) -> bool:
    return "--help" in arguments or "-h" in arguments


def split_arguments(
    arguments: Sequence[str], options: Mapping[str, Option]
) -> tuple[list[Assignment], list[str]]:
    """The options that were set, in order, and the plain words. A true-or-false option may stand alone."""
    assignments, plain, rest = [], list[str](), list(reversed(arguments))
    while rest:
        word = rest.pop()
        if word == "--":
            plain += reversed(rest)
            break
        if not word.startswith("--"):
            plain.append(word)
            continue
        typed, equals, text = word[2:].partition("=")
        if equals and is_kaldi_no_op(option_name(typed), text):
            continue
        option = find_option(option_name(typed), options)
        if not equals and option.kind is bool:
            text = rest.pop() if rest and rest[-1].lower() in ("true", "false") else "true"
        elif not equals:
            if not rest or (
                rest[-1].startswith("--") and option_name(rest[-1][2:].partition("=")[0]) in options
            ):
                raise UserError(f"--{option.name} needs a value")
            text = rest.pop()
        assignments.append(Assignment(option.name, text))
    return assignments, plain


def help_text(about: str, usage: str, options: Iterable[Option]) -> str:
    width = min(shutil.get_terminal_size().columns, 120)
    lines = [about.strip(), "", f"Usage: {usage}", "", "Options, with their defaults:"]
    for option in options:
        setting = f"  --{option.name}={option.text}"
        meaning = option.help + (f" ({', '.join(map(str, option.choices))})" if option.choices else "")
        wrapped = textwrap.wrap(meaning, max(width - 36, 30)) or [""]
        lines += [setting] if len(setting) > 34 else [f"{setting:36}{wrapped.pop(0)}".rstrip()]
        lines += (" " * 36 + line for line in wrapped)
    return "\n".join(lines)
