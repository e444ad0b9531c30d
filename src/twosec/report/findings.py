"""Gathering the results of a work folder: those of this run, and of earlier ones with other confs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from twosec.errors import UserError
from twosec.io.formats.results import (
    COLUMNS,
    RESULTS,
    Result,
    distinct,
    load_results,
    parameter_names,
    result_table,
)
from twosec.io.output.fingerprint import is_current, lineage, outdated_steps
from twosec.pipeline.scored_trials import system_names
from twosec.report.conf_comparison import ConfPair, Run, pair_confs
from twosec.report.tables import RUN, SEED

_FIGURES = ("value", "low", "high", "trials", "p_value")


@dataclass(frozen=True)
class Findings:
    results: list[Result]
    folders: list[Path]
    outdated: list[Path]
    """Results whose inputs have changed since; they are left out."""
    logs: list[Path]
    """Outputs with no results, which may say why an utterance was left out."""
    conf_pairs: list[ConfPair] = field(default_factory=list)

    @property
    def source(self) -> str:
        return ", ".join(distinct(self.results, "source"))


def gather(folders: Sequence[Path]) -> Findings:
    """Read each folder's results.csv."""
    logs = [folder for folder in folders if not (folder / RESULTS).exists()]  # a failed tool leaves none too
    folders = [folder for folder in folders if folder not in logs]
    fingerprints: dict[str, str] = {}
    current = [folder for folder in folders if is_current(folder, fingerprints)]
    if not current:
        steps = [step for folder in folders[:1] for step in outdated_steps(folder, fingerprints)]
        cause = f", as {steps[-1]} is; run the recipe that makes that" if steps else "; run the recipe"
        raise UserError(f"every result is out of date{cause} from stage 0")
    runs = [_read_run(folder) for folder in current]
    outdated = [folder for folder in folders if folder not in current]
    return Findings(_merge(runs), current, outdated, logs, pair_confs(runs))


def seed_of(output: Path) -> str:
    """The --seed of the tool that made this output, or else of the latest step before it that had one."""
    seeded = [(path, stamp) for path, stamp in lineage([output]) if SEED in stamp.settings]
    earlier = {path for _, stamp in seeded for path, _ in lineage(map(Path, stamp.inputs))}
    return next((stamp.settings[SEED] for path, stamp in seeded if path not in earlier), "")


def _read_run(folder: Path) -> Run:
    results, seed = load_results(folder), seed_of(folder)
    stamp = next((stamp for _, stamp in lineage([folder])), None)
    # One evaluation may hold the scores of systems that were trained under different seeds.
    inputs = map(Path, stamp.inputs if stamp else ())
    score_files = system_names([path for path in inputs if path.parent.name == "scores"])
    system_seeds = {system: seed_of(path) for system, path in score_files.items()}
    seeds = [system_seeds.get(result.system) or seed for result in results]
    return Run(
        folder.name, stamp.tool if stamp else "", (folder / RESULTS).stat().st_mtime_ns, results, seeds
    )


def _merge(runs: Sequence[Run]) -> list[Result]:
    """A figure that several runs share stands once. Rows that differ in their figures alone are marked."""
    results = [result for run in runs for result in run.results]
    if not results:
        return []
    columns = [*COLUMNS, *parameter_names(results)]
    labels = [name for name in columns if name not in _FIGURES]
    table = result_table(results, columns).assign(
        seed=[seed for run in runs for seed in run.seeds], run=[run.name for run in runs for _ in run.results]
    )
    table = table.drop_duplicates([*columns, SEED])
    table[RUN] = table[RUN].where(table.groupby([*labels, SEED])[RUN].transform("nunique") > 1, "")
    if len(set(table[SEED]) - {""}) < 2:
        table[SEED] = ""
    return [
        replace(results[row], parameters={**results[row].parameters, **_filled(marks)})
        for row, marks in table[[SEED, RUN]].to_dict("index").items()
    ]


def _filled(cells: dict[str, str]) -> dict[str, str]:
    return {column: text for column, text in cells.items() if text}
