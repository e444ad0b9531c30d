"""The scripts keep to bash 3.2, which macOS has, and so also run on the 4.2 of older clusters.

Debian and conda-forge have no bash that old, so the scripts are read for what it lacks. Every recipe is also
run with the bash in TWOSEC_OLD_BASH. In CI that is 4.4, told to behave as 3.2 where it can.
"""

import os
import re
import sys

import pytest
from programs import ENVIRONMENT, ROOT, run

SCRIPTS = sorted(
    path
    for pattern in ("*.sh", "*/*.sh", "egs/*/*.sh", "egs/*/local/*.sh", "egs/*/stages/*.sh")
    for path in ROOT.glob(pattern)
)

# What bash gained from 4.0 on.
TOO_NEW = {
    "mapfile": r"\b(mapfile|readarray|coproc)\b",
    "associative arrays and name references": r"\b(declare|local|typeset) -\w*[Agnlu]",
    "case conversion": r"\$\{\w+(\[.*?\])?(,|\^)",
    "transformations": r"\$\{\w+(\[.*?\])?@\w\}",
    "negative subscripts and lengths": r"\$\{\w+(\[-\d|:\d*:-\d)",
    "new operators": r"&>>|\|&|;&|\{\w+\}[<>]|\{\w+\.\.\w+\.\.",
    "new tests and options": r"\[ (! )?-v |\bwait -[nfp]|globstar|lastpipe|inherit_errexit|\bread -\w*[iN]",
    "new variables": r"\$\{?(BASHPID|EPOCH\w+|SRANDOM)",
}


def faults(scripts):
    for name, script in scripts.items():
        text = re.sub(r"(^|\s)#.*", "", script, flags=re.M)
        yield from (f"{name}: {feature}" for feature, pattern in TOO_NEW.items() if re.search(pattern, text))
        if re.search(r"\bset -\w*u", text) and re.search(r'=\(\)|read -r?a|(?<!\+)"\$@"', text):
            yield f"{name}: a list that may be empty, under set -u"


def test_no_script_needs_a_newer_bash():
    assert len(SCRIPTS) > 40
    assert not list(faults({path.relative_to(ROOT): path.read_text() for path in SCRIPTS}))


@pytest.mark.parametrize(
    "line", ["mapfile -d '' a", "declare -A a", "echo ${a,,}", "set -eu\na=()", "a |& b"]
)
def test_the_check_finds_what_old_bash_lacks(line):
    assert len(list(faults({"script": line}))) == 1


@pytest.mark.parametrize(
    ("version", "strict"), [("3.2.57(1)", False), ("4.2.46(2)", False), ("4.4.0(1)", True)]
)
def test_stages_refuse_unset_variables_only_where_an_empty_array_is_not_one(tmp_path, version, strict):
    (tmp_path / "stages").mkdir()
    (tmp_path / "stages/0_options.sh").write_text('echo "options $-"')
    (tmp_path / "run.sh").write_text("#!/usr/bin/env bash\n# A recipe.\ntrue\n")
    (tmp_path / "old.sh").write_text(f"BASH_VERSION='{version}'")
    environment = ENVIRONMENT | {"BASH_ENV": str(tmp_path / "old.sh")}
    printed = run(sys.executable, "-m", "twosec.cli.stages", tmp_path / "run.sh", env=environment)
    options = re.search(r"^options (\w+)", printed, re.M)[1]
    assert "e" in options and ("u" in options) == strict


def test_an_older_bash_is_refused_at_the_start():
    printed = run("/usr/bin/env", "bash", "-c", f"BASH_VERSION=3.00.15; . '{ROOT}/path.sh'", fails=True)
    assert printed == "twosec needs bash 3.2 or newer, and this shell is bash 3.00.15\n"


@pytest.mark.parametrize("recipe", sorted(path.parent.name for path in ROOT.glob("egs/*/run.sh")))
def test_recipes_on_a_real_old_bash(recipe, old_bash, tmp_path):
    (tmp_path / "bash").symlink_to(old_bash)
    environment = ENVIRONMENT | {"PATH": f"{tmp_path}{os.pathsep}{ENVIRONMENT['PATH']}", "BASH_COMPAT": "3.2"}
    run(f"egs/{recipe}/run.sh", "--work", tmp_path / "work", env=environment)
