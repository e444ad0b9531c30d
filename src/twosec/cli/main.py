"""The `twosec` command."""

import argparse
from pathlib import Path

from twosec import __version__
from twosec.cli.exits import run_program
from twosec.cli.recipe_layout import lay_out_recipe, recipe_names


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="twosec", description="Speaker recognition from two seconds of speech."
    )
    parser.add_argument("--version", action="version", version=f"twosec {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    recipe = commands.add_parser("recipe", help="lay out a recipe in a folder of its own")
    recipe.add_argument("name", metavar="NAME", help=", ".join(recipe_names()))
    recipe.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    arguments = parser.parse_args()

    def work() -> None:
        lay_out_recipe(arguments.name, arguments.folder)
        print(f"Run it with {arguments.folder / 'run.sh'}; --help lists its options.")

    run_program(work)
