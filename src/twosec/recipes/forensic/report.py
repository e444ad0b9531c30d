"""The examiner's report of a telephone case."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import soundfile

from twosec.features.vad.quality import Quality
from twosec.io.formats.results import read_csv, select
from twosec.io.output.fingerprint import file_sha256
from twosec.recipes.forensic import plots, wording
from twosec.recipes.forensic.case import CALL, QUESTIONED, REFERENCE, Case
from twosec.recipes.forensic.comparison import LN_10, Comparison, common_bounds, rank_candidates
from twosec.recipes.forensic.reference_population import ValidatedCalibration
from twosec.recipes.forensic.results import SYSTEM, bounded_validation, known_pairs
from twosec.recipes.forensic.thesis_report import add_thesis_methods
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.tables import figure_text, interval_text

LIBRARIES = ("twosec", "numpy", "scipy", "scikit-learn", "soundfile", "av", "soxr")
LISTED_PAIRS = 200

# How far outside the reference's range a recording may lie before the report says so.
SPEECH_FACTOR, SNR_MARGIN_DB, BANDWIDTH_MARGIN_HZ, CLIPPED_MARGIN = 1.5, 3, 500, 0.01


@dataclass(frozen=True)
class CaseReport:
    case: Case
    quality: Mapping[str, Quality]
    calibrations: list[ValidatedCalibration]
    comparison: Comparison
    truth: Mapping[str, str]
    findings: Findings

    @property
    def unit(self) -> str:
        return "log10 likelihood ratio" if self.calibrations else "score"

    def page(self, inputs: Path, other_inputs: Sequence[Path]) -> Page:
        """`inputs` is the table of checksums that was made when the audio was first read."""
        page = Page("Speaker comparison of telephone calls", self.findings.source)
        self._findings(page)
        page.heading("What a likelihood ratio does and does not say")
        for paragraph in wording.MEANING:
            page.text(paragraph)
        self._validation(page)
        self._calls(page)
        self._recordings(page)
        page.heading("Method")
        for paragraph in wording.METHOD:
            page.text(paragraph)
        add_thesis_methods(page, self.findings)
        _provenance(page, inputs, other_inputs)
        return page

    def _findings(self, page: Page) -> None:
        page.heading("Findings")
        speakers = {*map(self.case.reference_speaker, self.case.having(REFERENCE))}
        page.text(
            f"{len(self.comparison.calls)} calls were compared, and fall into "
            f"{self.comparison.clusters.max()} groups. The reference population is "
            f"{len(self.case.having(REFERENCE))} recordings of {len(speakers)} speakers."
        )
        if not self.calibrations:
            page.warning(wording.NO_RATIOS)
        if unlike := [self.case.name(key) for key in self._case_keys() if self._cautions(key)]:
            page.warning(wording.UNLIKE.format(names=", ".join(unlike)))
        if ranked := rank_candidates(self.comparison, self.calibrations, self.truth):
            self._questioned(page, ranked)

    def _questioned(self, page: Page, ranked: list[tuple[str, float]]) -> None:
        name = self.case.name(self.case.having(QUESTIONED)[0])
        candidates = self.comparison.candidates(self.truth)
        rows = [
            (
                candidate,
                ", ".join(np.compress(candidates == candidate, self.comparison.calls)),
                wording.in_words(value, *common_bounds(self.calibrations)) if self.calibrations else "",
                figure_text(value),
            )
            for candidate, value in ranked
        ]
        kind = "Speaker" if self.truth else "Group"
        page.table(
            Table((kind, "Calls", "The score is" if self.calibrations else "", self.unit), rows, labels=3),
            f"The questioned recording, {name}, against each candidate, best first",
        )
        page.text(wording.CANDIDATES.format(count=len(ranked)) + ("" if self.truth else f" {wording.GROUPS}"))

    def _validation(self, page: Page) -> None:
        page.heading("Validation")
        sets = {}
        for calibration in self.calibrations[:1]:
            lower, upper = np.divide(calibration.bounds, LN_10)
            page.text(wording.VALIDATION.format(lower=lower, upper=upper))
            sets["Reference, leaving speakers out"] = bounded_validation(calibration)
            if len((pairs := known_pairs(self.comparison, self.truth)).values):
                sets["The calls, by the truth file"] = pairs
        rows = [
            (result.test_set, result.metric, figure_text(result.value), interval_text(result), result.trials)
            for result in select(self.findings.results, system=SYSTEM)
        ]
        page.table(
            Table(("Of", "Figure", "Value", "95 % interval", "Trials"), rows, labels=2), wording.FIGURES
        )
        if sets:
            page.plot(plots.tippett_plot(sets), "tippett", wording.TIPPETT)

    def _calls(self, page: Page) -> None:
        comparison, calls = self.comparison, self.comparison.calls
        page.heading("Which calls share a speaker")
        names = [f"{call} ({self.truth[call]})" if call in self.truth else call for call in calls]
        rows = [
            (number, ", ".join(np.compress(comparison.clusters == number, names)))
            for number in np.unique(comparison.clusters)
        ]
        page.table(Table(("Group", "Calls"), rows, labels=2), wording.GROUP_TABLE)
        if len(calls) < 2:
            return
        centre = 0.0 if self.calibrations else float(np.median(comparison.reported))
        matrix = plots.similarity_plot(
            comparison.reported, names, comparison.clustering.tree, self.unit, centre
        )
        page.plot(matrix, "similarity", f"The {self.unit} of every pair of calls. Red is alike.")
        tree = plots.dendrogram_plot(comparison.clustering, names, self.unit)
        page.plot(tree, "dendrogram", wording.DENDROGRAM)
        pairs = [(a, b, figure_text(value)) for a, b, value in comparison.pairs()[:LISTED_PAIRS]]
        page.details(
            Table(("Call", "Call", self.unit), pairs, labels=2), f"The {len(pairs)} most alike pairs"
        )

    def _recordings(self, page: Page) -> None:
        page.heading("The recordings")
        page.table(self._quality_table(self._case_keys()), wording.QUALITY)
        if reference := self.case.having(REFERENCE):
            page.details(self._quality_table(reference), "The reference's recordings")

    def _quality_table(self, keys: list[str]) -> Table:
        rows = [
            (
                self.case.name(key),
                ", ".join(self._cautions(key)),
                *(f"{value:.1f}" for value in (quality.seconds, quality.speech_seconds, quality.snr_db)),
                f"{quality.bandwidth_hz:.0f}",
                f"{100 * quality.clipped:.2f}",
            )
            for key, quality in zip(keys, map(self.quality.__getitem__, keys), strict=True)
        ]
        header = ("Length, s", "Net speech, s", "SNR, dB", "Bandwidth, Hz", "Clipping, %")
        return Table(("Recording", "Unlike the reference", *header), rows, labels=2)

    def _case_keys(self) -> list[str]:
        return self.case.having(QUESTIONED) + sorted(self.case.having(CALL), key=self.case.name)

    def _cautions(self, key: str) -> list[str]:
        """How a recording lies outside what was validated."""
        call, reference = self.quality[key], [self.quality[other] for other in self.case.having(REFERENCE)]
        if not self.calibrations:
            return []
        faults = {
            "shorter": all(call.speech_seconds * SPEECH_FACTOR < known.speech_seconds for known in reference),
            "longer": all(call.speech_seconds > known.speech_seconds * SPEECH_FACTOR for known in reference),
            "noisier": all(call.snr_db + SNR_MARGIN_DB < known.snr_db for known in reference),
            "narrower": all(
                call.bandwidth_hz + BANDWIDTH_MARGIN_HZ < known.bandwidth_hz for known in reference
            ),
            "wider": all(call.bandwidth_hz - BANDWIDTH_MARGIN_HZ > known.bandwidth_hz for known in reference),
            "clipped": all(call.clipped - CLIPPED_MARGIN > known.clipped for known in reference),
        }
        return [fault for fault, holds in faults.items() if holds]


def _provenance(page: Page, inputs: Path, other_inputs: Sequence[Path]) -> None:
    page.heading("Inputs and versions")
    rows = [(row["file"], row["sha256"], row["bytes"]) for row in read_csv(inputs)]
    rows += [(str(path.absolute()), file_sha256(path), str(path.stat().st_size)) for path in other_inputs]
    page.details(
        Table(("File", "SHA-256", "Bytes"), rows, labels=2), f"Checksums of the {len(rows)} input files"
    )
    versions = [(name, version(name)) for name in LIBRARIES]
    versions += [("libsndfile", soundfile.__libsndfile_version__), ("Python", platform.python_version())]
    page.table(
        Table(("Software", "Version"), versions, labels=2), f"On {platform.system()} {platform.machine()}"
    )
