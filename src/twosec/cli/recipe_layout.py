"""`twosec recipe NAME DIR`: a recipe that stands alone, with its own copy of the tools and confs."""

import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from twosec.errors import UserError, suggestion
from twosec.io.folders import shipped

PATH_SH = """\
# shellcheck shell=bash
# Puts the Python that has twosec first on PATH. Change this line if that environment moves.
export PATH={python_folder}:$PATH
"""


def recipe_names() -> list[str]:
    return sorted(script.parent.name for script in shipped("egs").glob("*/run.sh"))


def lay_out_recipe(name: str, folder: Path) -> None:
    if name not in recipe_names():
        raise UserError(
            f"the recipes are {', '.join(recipe_names())}, not {name}" + suggestion(name, recipe_names())
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not an empty folder; name a new one")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".partial") as draft:
        _copy_recipe(name, Path(draft))
        # run.sh comes last, so that a copy that was cut short can't be run.
        for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == "run.sh"):
            path.rename(folder / path.name)


def _copy_recipe(name: str, folder: Path) -> None:
    recipe = shipped("egs", name)

    def left_out(parent: str, _: list[str]) -> list[str]:
        return [
            "__pycache__",
            "make_env.py",
            *(["data", "exp", "steps", "utils"] if Path(parent) == recipe else []),
        ]

    for shared in ("conf", "steps", "utils"):
        shutil.copytree(shipped(shared), folder / shared, ignore=left_out)
    shutil.copytree(recipe, folder, ignore=left_out, dirs_exist_ok=True)
    (folder / "path.sh").write_text(
        PATH_SH.format(python_folder=shlex.quote(str(Path(sys.executable).parent)))
    )
    for path in folder.rglob("*"):
        if path.suffix in (".py", ".sh") and path.read_bytes().startswith(
            b"#!"
        ):  # not all installers keep the mode
            path.chmod(path.stat().st_mode | 0o111)
        elif path.suffix == ".conf":  # the recipe's confs now lie beside the shipped ones that they include
            path.write_text(path.read_text().replace("../../../conf/", ""))
