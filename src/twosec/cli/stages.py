"""The stage runner behind every run.sh.

A stage is a script in stages/ that only calls tools. It runs in the recipe's folder, with these variables:

    every option          $nj, $cmd, $seed, $mfcc_config, ...
    $mfcc_name            for each X_config, the conf's name, for naming outputs after it
    $data, $exp           the work folder's data/ and exp/
    $corpus               `synthetic`, `download` or the user's folder
    $corpus_dir           the user's folder, or where stage 0 must put the corpus
    $shipped_conf         the folder of the confs that ship with twosec
    $source               what results call the corpus

Tools skip work that is up to date. Stages before --stage run too, but their tools only say whether they are.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from twosec.cli.arguments import help_text, wants_help
from twosec.cli.exits import CHECK_VARIABLE, OUT_OF_DATE, run_program
from twosec.cli.last_run import LastRun
from twosec.cli.recipe_inputs import DOWNLOAD, Inputs
from twosec.cli.recipe_options import LAST_STAGE, parse_options, read_script
from twosec.corpora.provenance import SYNTHETIC, source_name
from twosec.errors import UserError
from twosec.io.output import locked
from twosec.io.output.fingerprint import BOOKKEEPING, INPUT_LOG_VARIABLE
from twosec.jobs.local import stop_process_tree

PREPARING_STAGE = 1

# Before 4.4, bash takes an empty array for an unset variable, so only newer ones may refuse those.
_SOURCE_STAGE = 'case $BASH_VERSION in 3.* | 4.[0-3].*) ;; *) set -u ;; esac; . "$0"'


def run_recipe(script_path: Path, arguments: list[str]) -> None:
    script = read_script(script_path)
    if wants_help(arguments):
        print(help_text(script.about, "run.sh [options]", script.options.values()))
        return
    values = parse_options(script, arguments)
    work = Path(values["work"] or script.folder).expanduser().resolve()
    inputs = Inputs(script, work)
    values |= inputs.choose(values)
    values |= _corpus_variables(values["corpus"], work, script.folder.name)
    values["shipped_conf"] = str((script.folder / "steps").resolve().with_name("conf"))
    values |= {
        f"{name.removesuffix('_config')}_name": Path(values[name]).stem
        for name in values
        if name.endswith("_config")
    }
    values |= {"data": str(work / "data"), "exp": str(work / "exp"), "TWOSEC_WORK": str(work)}

    with locked(work / "exp" / BOOKKEEPING / "run.lock", f"run.sh: waiting for another run in {work} to end"):
        began, last_run = time.monotonic(), LastRun(script.folder, work, values)
        whole = int(values["stop_stage"]) >= LAST_STAGE
        if whole and last_run.still_holds():
            print("run.sh: everything is up to date", last_run.summary.partition("\n")[2], sep="\n")
            return
        last_run.forget()
        _run_stages(script.folder, values | {INPUT_LOG_VARIABLE: str(last_run.input_log)}, inputs)
        if whole:
            last_run.record()
        print(f"run.sh: done in {time.monotonic() - began:.1f} s")


def _run_stages(recipe: Path, variables: dict[str, str], inputs: Inputs) -> None:
    for stage in sorted(recipe.glob("stages/[0-9]_*.sh")):
        number = int(stage.name[0])
        if number < int(variables["stage"]):
            _check_stage(stage, variables)
        elif number <= int(variables["stop_stage"]):
            _run_stage(stage, variables)
        # Not before, so that a mistyped corpus is forgotten.
        if number == PREPARING_STAGE <= int(variables["stop_stage"]):
            inputs.remember(variables)


def _corpus_variables(corpus: str, work: Path, recipe: str) -> dict[str, str]:
    if corpus in (SYNTHETIC, DOWNLOAD):
        source = SYNTHETIC if corpus == SYNTHETIC else f"{recipe}-download"
        return {"corpus_dir": str(work / "data" / corpus), "source": source}
    return {"corpus_dir": corpus, "source": source_name(Path(corpus))}


def _run_stage(stage: Path, variables: dict[str, str]) -> None:
    print(f"== Stage {_title(stage)}", flush=True)
    if _bash(stage, variables)[0]:
        raise UserError(f"stage {_title(stage)} failed; finished work is kept for the next run")


def _check_stage(stage: Path, variables: dict[str, str]) -> None:
    code, printed = _bash(stage, variables | {CHECK_VARIABLE: "1"}, stdout=subprocess.PIPE)
    if code:
        finding = printed.splitlines()[-1] if code == OUT_OF_DATE else "it can't be checked"
        raise UserError(
            f"stage {_title(stage)} must run first: {finding}. Start from --stage {stage.name[0]}."
        )


def _bash(stage: Path, variables: dict[str, str], stdout: int | None = None) -> tuple[int, str]:
    command, environment = (
        ["bash", "-eo", "pipefail", "-c", _SOURCE_STAGE, str(stage)],
        os.environ | variables,
    )
    with subprocess.Popen(command, cwd=stage.parents[1], env=environment, stdout=stdout, text=True) as shell:
        try:
            printed, _ = shell.communicate()
        except BaseException:  # a signal may have reached the runner alone
            stop_process_tree(shell.pid)
            raise
    return shell.returncode, printed or ""


def _title(stage: Path) -> str:
    number, _, name = stage.stem.partition("_")
    return f"{number} ({name.replace('_', ' ')})"


if __name__ == "__main__":
    run_program(lambda: run_recipe(Path(sys.argv[1]), sys.argv[2:]), "run.sh")
