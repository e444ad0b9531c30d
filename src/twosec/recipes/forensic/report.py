"""The examiner's report of a case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from twosec.errors import counted
from twosec.io.formats.results import select
from twosec.recipes.forensic import plots, wording
from twosec.recipes.forensic.case import KNOWN, REFERENCE, Case
from twosec.recipes.forensic.comparison import Comparison
from twosec.recipes.forensic.details import DIFFERENT, NO_SUPPORT, SAME, CaseDetails, ratio_text
from twosec.recipes.forensic.evidence import Evidence
from twosec.recipes.forensic.report_tables import figures_table
from twosec.recipes.forensic.results import (
    SYSTEM,
    Used,
    bounded_validation,
    known_pairs,
    used_calibrations,
    validation_sets,
)
from twosec.recipes.forensic.validation import LN_10, Validation
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import figure_text

LISTED_PAIRS = 30
UNIT = "log10 likelihood ratio"


@dataclass(frozen=True)
class CaseReport:
    case: Case
    details: CaseDetails
    validations: list[Validation]
    evidence: list[Evidence]
    comparison: Comparison | None
    """Of the calls; None where known recordings are compared."""
    truth: Mapping[str, str]

    @property
    def used(self) -> list[Used]:
        return used_calibrations(self.evidence, self.comparison)

    def add_findings(self, page: Page, simulations: Sequence[str], warnings: Sequence[str]) -> None:
        details = self.details
        page.terms |= wording.TERMS
        head = (details.case_number, details.examiner, details.date)
        page.table(Table(("Case", "Examiner", "Date"), [[text or wording.NO_DETAILS for text in head]], 3))
        page.heading("Propositions")
        page.text(f"{SAME.capitalize()}: {details.same_speaker}")
        page.text(f"{DIFFERENT.capitalize()}: {details.different_speaker}")
        page.heading("Findings")
        page.text(self._scope())
        if not self.used:
            page.warning(wording.NO_RATIOS)
        for warning in warnings:
            page.warning(warning)
        if self.evidence:
            self._questioned(page)
        for sentence in simulations:
            page.text(sentence)
        page.heading("What a likelihood ratio does and does not say")
        for paragraph in wording.MEANING:
            page.text(paragraph)
        if self.evidence and self.used:
            steps = [(f"{ratio:,.9g} or more", words) for ratio, words in details.steps]
            least = [(f"under {details.steps[0][0]:g}", NO_SUPPORT)] * (details.steps[0][0] > 1)
            page.table(Table(("Ratio", "In words"), least + steps, labels=2), wording.SCALE)

    def _scope(self) -> str:
        if self.comparison:
            groups = counted(self.comparison.clusters.max(), "group")
            compared = f"The case has {counted(len(self.comparison.calls), 'call')}, in {groups}."
        else:
            known = ", ".join(map(self.case.name, self.case.having(KNOWN)))
            compared = f"The known speaker is the voice of {known}."
        if not (reference := self.case.having(REFERENCE)):
            return f"{compared} There is no reference population."
        speakers = counted(len({*map(self.case.reference_speaker, reference)}), "speaker")
        return f"{compared} The reference population is {counted(len(reference), 'recording')} of {speakers}."

    def _questioned(self, page: Page) -> None:
        figures = ("In words", "Likelihood ratio", "log10") if self.used else ("Score",)
        if not (comparison := self.comparison):
            rows = [(row.questioned, *self._value_cells(row)) for row in self.evidence]
            table = Table(("Questioned recording", *figures), rows, labels=1 + bool(self.used))
            page.table(table, "Each questioned recording against the known speaker")
            return
        candidates = comparison.candidates(self.truth)
        rows = [
            (
                row.candidate,
                ", ".join(np.compress(candidates == row.candidate, comparison.calls)),
                *self._value_cells(row),
            )
            for row in self.evidence
        ]
        page.table(
            Table(
                ("Speaker" if self.truth else "Group", "Calls", *figures), rows, labels=2 + bool(self.used)
            ),
            f"The questioned recording, {self.evidence[0].questioned}, against each candidate, best first",
        )
        page.text(wording.CANDIDATES + ("" if self.truth else f" {wording.GROUPS}"))

    def _value_cells(self, row: Evidence) -> tuple[str, ...]:
        if not row.calibration:
            return ("no ratio can be given", "", "") if self.used else (figure_text(row.score),)
        ratio = ratio_text(row.log10_lr, *self.validations[row.pairing].bounds)
        return self.details.verbal(row.log10_lr), ratio, figure_text(row.log10_lr)

    def add_validation(self, page: Page, findings: Findings) -> None:
        if self.used or self.truth:
            page.heading("Validation")
        if self.used:
            page.text(wording.VALIDATION)
        for (pairing, count), test_set in validation_sets(self.used).items():
            served = [row for row in self.evidence if (row.pairing, row.calibration) == (pairing, count)]
            # Of the candidates, only the best are the case's value.
            marks = {row.questioned: row.log10_lr for row in served}
            if self.comparison:
                kind = "" if self.truth else "group "
                marks = {kind + row.candidate: row.log10_lr for row in served[:1]}
            title = f"Trials in the reference, with {counted(count, 'known recording')} of each speaker"
            purpose = "" if self.comparison else f"; the calibration of {', '.join(marks)}"
            results = select(findings.results, system=SYSTEM, test_set=test_set)
            page.table(figures_table(results), title + purpose)
            calibration = self.validations[pairing].calibrations[count]
            lower, upper = np.divide(calibration.bounds, LN_10)
            plot = plots.tippett_plot(bounded_validation(calibration), title, (lower, upper), marks)
            page.plot(plot, "tippett", wording.TIPPETT + f" {wording.MARKS}" * bool(marks))
        if self.comparison and self.truth:
            title = "The calls, by the truth file"
            results = select(findings.results, system=SYSTEM)
            page.table(figures_table([row for row in results if "reference" not in row.test_set]), title)
            if (bounds := self._pair_bounds()) and len(
                (pairs := known_pairs(self.comparison, self.truth)).values
            ):
                page.plot(plots.tippett_plot(pairs, title, bounds, {}), "tippett_calls", wording.TIPPETT)

    def _pair_bounds(self) -> plots.Bounds | None:
        if not (self.comparison and self.comparison.has_ratios):
            return None
        lower, upper = self.validations[0].calibrations[1].bounds
        return lower / LN_10, upper / LN_10

    def add_calls(self, page: Page) -> None:
        if not (comparison := self.comparison):
            return
        calls, bounds = comparison.calls, self._pair_bounds()
        page.heading("Which calls share a speaker")
        names = [f"{call} ({self.truth[call]})" if call in self.truth else call for call in calls]
        rows = [
            (number, ", ".join(np.compress(comparison.clusters == number, names)))
            for number in np.unique(comparison.clusters)
        ]
        page.table(Table(("Group", "Calls"), rows, labels=2), wording.GROUP_TABLE)
        if len(calls) < 2:
            return
        unit, clustering = UNIT if bounds else "score", comparison.clustering
        matrix = plots.similarity_plot(comparison.reported, names, clustering.tree, unit, bounds)
        page.plot(matrix, "similarity", f"The {unit} of every pair of calls. Red is alike.")
        if not all(comparison.refusals):
            page.plot(
                plots.dendrogram_plot(clustering, names, unit, bounds), "dendrogram", wording.DENDROGRAM
            )
        pairs = [
            (calls[a], calls[b], figure_text(comparison.reported[a, b]))
            for a, b in comparison.ranked_pairs()[:LISTED_PAIRS]
        ]
        page.details(
            Table(("Call", "Call", unit), pairs, labels=2), "The most alike pairs; pairs.csv has all"
        )
