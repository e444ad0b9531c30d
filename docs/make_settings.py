#!/usr/bin/env python3
"""Print docs/settings.md, the reference of every tool's options: docs/make_settings.py >docs/settings.md"""

import pkgutil
import runpy
from pathlib import Path

from twosec.cli.signature import Signature
from twosec.models import backends
from twosec.models.backends.base import find_backend
from twosec.system import front_ends
from twosec.system.conf import PartSettings, SharedSettings
from twosec.system.front_ends.base import find_front_end

ROOT = Path(__file__).resolve().parents[1]
INTRODUCTION = """\
# Settings

Generated from the code by `docs/make_settings.py`. A tool takes these as `--name=value` or `--name value`, or
from the conf given with `--config`. Tools that split their work also take `--nj` and `--cmd`. For a recipe's
options, see its `run.sh --help`.
"""


def section(title, about, options):
    rows = []
    for option in options:
        choices = f" ({', '.join(map(str, option.choices))})" if option.choices else ""
        meaning = (option.help + choices).replace("|", "\\|")
        rows.append(f"| `--{option.name}` | {option.text} | {meaning} |")
    table = ["| Option | Default | Meaning |", "|---|---|---|", *rows, ""] if rows else []
    return "\n".join([f"### {title}", "", *([about, ""] if about else []), *table])


def tool_sections():
    for path in sorted([*ROOT.glob("steps/*.py"), *ROOT.glob("utils/*.py")]):
        if "@tool" in path.read_text():
            module = runpy.run_path(str(path))
            signature = Signature(module["main"])
            own = [
                option for name, option in signature.options.items() if name not in ("config", "nj", "cmd")
            ]
            title = f"{path.parent.name}/{path.name}{signature.usage.removeprefix('[options]')}"
            yield section(title, module["__doc__"].splitlines()[0], own)


def system_sections():
    def names(package):
        return [
            module.name.replace("_", "-")
            for module in pkgutil.iter_modules(package.__path__)
            if module.name != "base"
        ]

    yield section("The whole system", "", SharedSettings().options())
    own = (option for option in PartSettings().options() if "." not in option.name)
    yield section("Each part", "", own)
    cepstral = {option.name: option for option in find_front_end("cepstra")().options("features.")}
    for name in names(front_ends):
        options = list(find_front_end(name)().options("features."))
        own = [option for option in options if name == "cepstra" or cepstral.get(option.name) != option]
        yield section(
            f"--front-end={name}", "With those of `cepstra`." if len(own) < len(options) else "", own
        )
    for name in names(backends):
        yield section(f"--backend={name}", "", find_backend(name).default_settings().options("model."))


print(
    INTRODUCTION,
    "## Tools\n",
    *tool_sections(),
    "## Confs of systems\n",
    *system_sections(),
    sep="\n",
    end="",
)
