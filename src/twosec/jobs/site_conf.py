"""Kaldi's conf/slurm.conf and conf/queue.conf, which turn a launcher's options into a site's.

command sbatch --export=ALL      the submitting command
option mem=* --mem=$0            what `--mem VALUE` adds; $0 is the value
option mem=0                     what one particular value adds
default mem=2G                   the value when the option isn't given
"""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from twosec.errors import UserError
from twosec.io.text import read_lines


def submit_command(conf: Path, options: Mapping[str, str]) -> list[str]:
    command: list[str] = []
    rules: dict[tuple[str, str], list[str]] = {}
    defaults: dict[str, str] = {}
    for line in read_lines(conf):
        try:
            keyword, *words = shlex.split(line.text, comments=True) or [""]
        except ValueError:
            raise line.error("a quote is not closed") from None
        setting = re.fullmatch(r"(\w[\w-]*)=(.+)", words[0]) if words else None
        if keyword.lower() == "command" and words:
            command = words
        elif keyword.lower() == "option" and setting:
            rules[setting[1].replace("_", "-"), setting[2]] = words[1:]
        elif keyword.lower() == "default" and setting:
            defaults[setting[1].replace("_", "-")] = setting[2]
        elif keyword:
            raise line.unexpected("command ...`, `option name=value ...` or `default name=value")
    if not command:
        raise UserError(f"{conf} has no `command` line")
    for name, value in {**defaults, **options}.items():
        if (added := rules.get((name, value), rules.get((name, "*")))) is None:
            raise UserError(
                f"{conf} doesn't say what --{name} {value} means; add `option {name.replace('-', '_')}=* ...`"
            )
        command += (word.replace("$0", value) for word in added)
    return command
