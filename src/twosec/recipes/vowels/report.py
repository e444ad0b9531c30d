"""The report of egs/vowels: what NRD and the voice source add to MFCC, beside the thesis."""

from collections.abc import Sequence
from dataclasses import replace

from twosec.io.formats.results import Result, distinct, select
from twosec.pipeline.cross_validation import THESIS_PROTOCOL, is_short_test
from twosec.pipeline.cross_validation_results import FUSED
from twosec.report.cross_validation import gain_table
from twosec.report.figures import saved_plots
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.publish import add_summary
from twosec.report.result_plots import dot_plot
from twosec.report.tables import marked_columns, pivot
from twosec.report.terms import conf_terms

LAYOUT = (("test_set", "system"), "classifier")
THESIS_TABLES = Table(
    ("The thesis's corpora, NNge", "MFCC", "NRD", "MFCC+NRD"),
    [("sung (table 4.3)", 96.9, 94.1, 98.4), ("spoken (table 4.5)", 82, 76, 89)],
)
# The test sets of the comparison with the voice source, and the thesis's figure for each.
COMPARISONS = {"source_vowel": ("vowel", "3.2"), "source_speaker": ("speaker", "3.3")}
SETS = {
    "all": "every recording of the corpus",
    "thesis_size": "as many speakers as the thesis had, with one piece of each of five vowels",
}
TARGETS = {"": "speaker", "_vowel_id": "vowel", "_phonation_id": "type of phonation"}
TERMS = {
    "mfcc13": "the thesis's 13 cepstra",
    "nrd14": "the thesis's 14 NRDs, of harmonics 2 to 15",
    "nrd5": "the five of those that it selected, of harmonics 2, 4, 5, 9 and 11",
    "glottal": "NAQ, QOQ, H1-H2 and HRF of the glottal flow, found by inverse filtering",
    "pulse": "one period of the glottal flow",
    "voice_quality": "jitter, shimmer and the harmonics-to-noise ratio",
    **{name: f"naming the {target}, from every recording" for name, (target, _) in COMPARISONS.items()},
    **{
        f"{name}{suffix}{pieces}": f"{meaning}; the {target} is named{decision}"
        for name, meaning in SETS.items()
        for suffix, target in TARGETS.items()
        for pieces, decision in (("", ""), ("_1_frame", " from each frame alone"))
    },
}


def gain_tables(results: Sequence[Result]) -> dict[str, Table]:
    """By protocol, for those that split no recording."""
    return {
        protocol: gain_table(results, protocol)
        for protocol in distinct(results, "experiment")
        if protocol.startswith("leave_one_") and not is_short_test(protocol)
    }


def main_results(findings: Findings) -> list[Result]:
    return [result for result in findings.results if result.test_set not in COMPARISONS]


def vowels_page(findings: Findings) -> Page:
    results = main_results(findings)
    page = Page("Vowels: what the phase and the voice source add", findings.source)
    page.terms |= conf_terms("classifiers") | TERMS
    page.heading("Tests on held-out vowels or speakers")
    page.text(
        "To name the speaker, each vowel is left out of training in turn. To name the vowel or the type of "
        "phonation, each speaker is. Each test gets one decision."
    )
    add_summary(page, findings)
    for protocol, gains in gain_tables(results).items():
        page.table(gains, "Paired gains over the baseline with its best classifier")
        accuracies = select(results, experiment=protocol, metric="accuracy")
        page.table(pivot(accuracies, *LAYOUT), f"Accuracy, %, by classifier: {protocol.replace('_', ' ')}")
    for folder in findings.folders:
        for name, plot in saved_plots(folder).items():
            page.plot(plot, f"{name}_{folder.name}", f"What each test was taken for, in {folder.name}.")

    page.heading("The thesis's protocol")
    page.text(
        "Ten-fold cross-validation over frames. Overlapping frames of one recording are on both sides, so "
        "it measures recognising the recording."
    )
    accuracies = select(results, experiment=THESIS_PROTOCOL, metric="accuracy")
    page.table(pivot(accuracies, *LAYOUT), "Frame accuracy, %, by classifier")
    page.table(THESIS_TABLES, "The thesis's frame accuracy in naming the speaker, %")
    for test_set, (target, figure) in COMPARISONS.items():
        if compared := select(findings.results, test_set=test_set):
            _comparison(page, compared, target, figure)
    return page


def _comparison(page: Page, results: Sequence[Result], target: str, figure: str) -> None:
    page.heading(f"NRD beside glottal features and MFCC: which {target}?")
    page.text(
        f"The thesis's figure {figure} finds NRD competitive with both, by the nearest neighbour and ten "
        "folds of frames. That is repeated here on a corpus of its size. Beside it stands a test of all the "
        "recordings in which none is split."
    )
    measures = [
        replace(result, system=", ".join([result.system, *filter(None, map(result.get, marks))]))
        for marks in [marked_columns(results)]
        for result in select(results, metric="f_measure")
        if not result.system.endswith(FUSED)
    ]
    measures.sort(key=lambda result: (result.experiment == THESIS_PROTOCOL, -result.value))
    panels: dict[str, list[Result]] = {}
    for result in measures:
        protocol = result.experiment.replace(THESIS_PROTOCOL, "ten folds of frames").replace("_", " ")
        panels.setdefault(f"{protocol}, {result.get('classifier')}", []).append(result)
    page.plot(dot_plot(panels, "system", "F-measure"), f"source_{target}", "Bars are 95 % intervals.")
    rows = [
        (title, result.system, f"{result.value:.3f}", f"{result.low:.3f} to {result.high:.3f}")
        for title, panel in panels.items()
        for result in panel
    ]
    page.table(Table(("protocol", "features", "F-measure", "95 % interval"), rows, labels=2))
    for gains in gain_tables(results).values():
        page.table(gains, "What the glottal measures add to the cepstra")
