"""What every recipe's last stage does: finish the page, write it with results.csv, and print a summary."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from twosec.io.formats.results import SHORT_TESTS, Result, distinct, select, write_results
from twosec.io.output import OutputFile
from twosec.io.output.fingerprint import lineage
from twosec.io.tables import SKIPPED, read_values
from twosec.io.text import NOTES, read_lines
from twosec.report.conf_comparison import comparison_table
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import SEED, headline_table
from twosec.report.terms import TERMS, terms_used

SHORT_TESTS_CAPTION = "Short tests, which are hard enough to tell confs apart"
COMPARISON_CAPTION = "Each conf against the first, on the same speakers; differences are in points"


def summary_tables(findings: Findings) -> dict[str, Table]:
    """What follows the headline, by caption."""
    tables = {
        SHORT_TESTS_CAPTION: headline_table(findings.results, SHORT_TESTS),
        COMPARISON_CAPTION: comparison_table(findings.conf_pairs),
    }
    return {caption: table for caption, table in tables.items() if table.rows}


def add_summary(page: Page, findings: Findings) -> None:
    """The tables that the terminal shows too."""
    page.table(headline_table(findings.results))
    for caption, table in summary_tables(findings).items():
        page.table(table, f"{caption}.")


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
    page.heading("Notes, and what was left out")
    said = {text for kind, text, _ in page.blocks if kind in ("text", "warning")}
    for note in notes:
        if note not in said:
            page.text(note)
    if skipped:
        page.listing(Table(("Utterance", "In", "Reason"), skipped, labels=3), count)
    else:
        page.text("Every utterance could be used.")
    page.heading("How it was made")
    tables = {}
    for path, stamp in outputs.items():
        settings = [(name, text.replace(f"{work}/", "")) for name, text in stamp.settings.items()]
        tables[f"{_short(path, work)}, by {stamp.tool}"] = Table(("Setting", "Value"), settings, labels=2)
    page.listings(tables, "The tool and the settings of every output")
    if seeds := _seed_warning(findings.results):
        page.warning_at_top(seeds)
    page.write(report_html.path)
    differences = [
        replace(
            pair.difference, parameters={**pair.difference.parameters, **({SEED: pair.seed} if seeds else {})}
        )
        for pair in findings.conf_pairs
    ]
    write_results(results_csv.path, findings.results + differences)
    shown = [headline_table(findings.results), *summary_tables(findings).values()]
    terms = terms_used((name for table in shown for name in table.names()), page.terms)
    paragraphs = [
        f"wrote {report_html.final} and {results_csv.final}",
        shown[0].as_text() if shown[0].rows else "",
        *(f"{caption}:\n\n{table.as_text()}" for caption, table in summary_tables(findings).items()),
        "\n".join(f"{term}: {meaning}" for term, meaning in terms.items() if term not in TERMS),
        seeds,
        "\n".join([*notes, *([f"{count}; the report lists them."] if skipped else [])]),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _seed_warning(results: Sequence[Result]) -> str:
    lists = [
        f"--seed {seed} made {', '.join(filter(None, distinct(select(results, seed=seed), 'system')))}"
        for seed in distinct(results, SEED)
        if seed
    ]
    if not lists:
        return ""
    return f"These results come from different seeds: {'; '.join(lists)}. Use one seed to compare them."


def _files(outputs: Iterable[Path], name: str) -> list[Path]:
    return [path / name for path in outputs if (path / name).exists()]


def _short(path: Path, work: Path) -> str:
    return str(path.relative_to(work) if path.is_relative_to(work) else path)
