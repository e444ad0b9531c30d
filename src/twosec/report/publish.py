"""What every recipe's last stage does: gather the results, and write results.csv and report.html."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from twosec.errors import UserError
from twosec.io.formats.results import (
    RESULTS,
    Result,
    distinct,
    read_results,
    result_table,
    select,
    write_results,
)
from twosec.io.output import OutputFile
from twosec.io.output.fingerprint import is_current, lineage
from twosec.io.tables import SKIPPED, read_values
from twosec.io.text import NOTES, read_lines
from twosec.report.page import Page, Table


@dataclass(frozen=True)
class Findings:
    """The results of this run, and of earlier ones with other confs on the same data."""

    results: list[Result]
    folders: list[Path]
    outdated: list[Path]
    """Results whose inputs have changed since; they are left out."""
    logs: list[Path]
    """Outputs with no results, which may say why an utterance was left out."""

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
        raise UserError("every result is out of date; run the recipe from stage 0")
    results = [result for folder in current for result in read_results(folder / RESULTS)]
    return Findings(results, current, [folder for folder in folders if folder not in current], logs)


def publish(page: Page, findings: Findings, results_csv: OutputFile, report_html: OutputFile) -> str:
    """End the page with what was left out and how it was made, write both files, and return the summary."""
    outputs = dict(sorted(lineage(findings.folders + findings.logs)))
    notes = dict.fromkeys(line.text for path in _files(outputs, NOTES) for line in read_lines(path))
    notes |= {f"{folder.name} is out of date, and is not shown.": None for folder in findings.outdated}
    work = report_html.final.parents[1]
    skipped = [
        (key, _short(path.parent, work), reason)
        for path in _files(outputs, SKIPPED)
        for key, reason in read_values(path).items()
    ]
    count = f"{len({key for key, _, _ in skipped})} utterance(s) could not be used"
    page.heading("What was left out")
    for note in notes:
        page.text(note)
    if skipped:
        page.details(Table(("Utterance", "In", "Reason"), skipped, labels=3), count)
    else:
        page.text("Every utterance could be used.")
    page.heading("How it was made")
    for path, stamp in outputs.items():
        settings = [(name, text.replace(f"{work}/", "")) for name, text in stamp.settings.items()]
        page.details(
            Table(("Setting", "Value"), settings, labels=2), f"{_short(path, work)}, by {stamp.tool}"
        )
    page.write(report_html.path)
    write_results(results_csv.path, findings.results)
    written = f"wrote {report_html.final} and {results_csv.final}"
    remarks = [*notes, *([f"{count}; the report lists them."] if skipped else [])]
    return "\n".join([written, "", headline_table(findings.results).as_text(), "", *remarks]).rstrip()


def headline_table(results: Sequence[Result]) -> Table:
    headline, labels = select(results, experiment="headline"), ["system", "test_set", "metric", "source"]
    if len({tuple(map(one.get, labels)) for one in headline}) < len(headline):  # as after a swapped conf
        own = dict.fromkeys(name for one in headline for name in one.parameters)
        labels += [name for name in own if len(distinct(headline, name)) > 1]
    rows = [
        (*map(one.get, labels), figure_text(one.value), interval_text(one), one.trials) for one in headline
    ]
    header = [*(name.replace("_", " ") for name in labels), "value", "95 % interval", "trials"]
    return Table(header, rows, labels=len(labels))


def pivot(results: Sequence[Result], rows: Sequence[str], columns: str) -> Table:
    """The values, with a row for each combination of `rows` and a column for each of `columns`."""
    table = result_table(results, [*rows, columns]).assign(cell=[f"{result.value:.1f}" for result in results])
    cells = table.groupby([*rows, columns])["cell"].last().unstack(columns, fill_value="")
    # pandas sorts both ways, and the results' order is the meaningful one.
    names = distinct(results, columns)
    body = table[list(rows)].drop_duplicates().join(cells[names], on=list(rows), rsuffix=" value")
    header = [name.replace("_", " ") for name in (*rows, *names)]
    return Table(header, body.to_numpy().tolist(), labels=len(rows))


def figure_text(value: float) -> str:
    """Two decimals; a figure that isn't defined is blank."""
    return "" if value != value else f"{value:.2f}"


def interval_text(result: Result) -> str:
    return f"{figure_text(result.low)} to {figure_text(result.high)}" if figure_text(result.low) else ""


def _files(outputs: Iterable[Path], name: str) -> list[Path]:
    return [path / name for path in outputs if (path / name).exists()]


def _short(path: Path, work: Path) -> str:
    return str(path.relative_to(work) if path.is_relative_to(work) else path)
