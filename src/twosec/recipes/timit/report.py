"""The report of egs/timit: the thesis's section 4.3, with its figures beside ours where it prints them."""

from collections.abc import Sequence
from dataclasses import replace

from twosec.io.formats.results import Result, distinct, select
from twosec.pipeline.gmm_sweep_results import BEST, MEAN
from twosec.pipeline.gmm_sweep_scoring import JOINED, SENTENCE
from twosec.recipes.timit.phase_report import PHASE_TERMS, add_phase_sections
from twosec.report.figures import saved_plots
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.publish import add_summary
from twosec.report.result_plots import line_plot
from twosec.report.tables import finding, interval_text, pivot, sorted_table

ACCURACY = "Accuracy, %"
BARS = "Bars are 95 % intervals."

# The thesis's table 4.2: from three sentences, every size and population gave 100 % but this one.
THESIS_SIZES, THESIS_POPULATIONS = (8, 12, 16, 24, 30, 40, 60, 100), (8, 20, 40)
THESIS_EXCEPTIONS = {(40, 40): 98.0}

# The size that the thesis would fix for 301 and 578 training vectors.
FIXED_SIZE = 12

TERMS = {
    "gmm_mfcc_voicebox": "the thesis's system: a Gaussian mixture for each speaker, on Voicebox's cepstra",
    "gmm-ubm": "each speaker's mixture is adapted from a universal background model (UBM) of others",
    SENTENCE: "tests of one sentence, about 2 s of speech",
    JOINED: "the three test sentences joined, about 6 s",
    "quarter_second": "tests of 0.25 s, cut from the test sentences",
    "population": "how many speakers a test is told from",
    "variant": "the cepstra are plain, or have mean subtraction, deltas or both",
    "train vectors": "frames of speech that each speaker is trained on",
    "test vectors": "frames of speech in a test",
}


def timit_page(findings: Findings) -> Page:
    page = Page("Speaker identification from two seconds", findings.source)
    page.terms |= TERMS | PHASE_TERMS
    page.text(
        "Each speaker has one Gaussian mixture, trained on seven sentences and tested on three others, one "
        "at a time and joined. Where a GMM-UBM stands beside it, both meet the same verification trials, "
        "with one threshold for all speakers."
    )
    add_summary(page, findings)
    for folder in findings.folders:
        if plot := saved_plots(folder).get("det"):
            page.plot(plot, "det", "Misses against false alarms in the short tests, with 95 % bands.")
    for system in distinct(findings.results, "system"):
        if results := select(findings.results, system=system, experiment="gaussians"):
            _variants(page, system, select(results, test_set=SENTENCE))
            _lengths(page, system, _sized(select(results, variant="plain")))
        if results := select(findings.results, system=system, experiment="parts"):
            _parts(page, system, results)
    add_phase_sections(page, findings.results)
    return page


def _variants(page: Page, system: str, results: Sequence[Result]) -> None:
    page.heading(f"Gaussians, mean subtraction and deltas: {system}")
    page.text(
        "The thesis (figures 4.1 to 4.3) finds plain cepstra best at every size for 20 and 40 speakers, and "
        "mean subtraction with deltas worst. It plots its figures without printing them."
    )
    page.plot(
        line_plot(_by_population(_sized(results)), "gaussians", "variant", "Gaussians", ACCURACY, log_x=True),
        f"variants_{system}",
        f"Accuracy from one sentence. {BARS}",
    )
    page.table(
        pivot(_sized(results), ("population", "variant"), "gaussians"),
        "Accuracy from one sentence, %, by number of Gaussians.",
    )
    page.table(
        _differences(results, ("variant",)),
        "Points gained over plain cepstra, over all sizes, in the largest population.",
    )


def _lengths(page: Page, system: str, results: Sequence[Result]) -> None:
    page.heading(f"Two seconds against six: {system}")
    page.plot(
        line_plot(_by_population(results), "gaussians", "test_set", "Gaussians", ACCURACY, log_x=True),
        f"lengths_{system}",
        f"One test sentence against three joined, with plain cepstra (the thesis's figure 4.4). {BARS}",
    )
    printed = [
        Result(
            "",
            "thesis, table 4.2",
            JOINED,
            "",
            THESIS_EXCEPTIONS.get((size, speakers), 100.0),
            parameters={"population": speakers, "gaussians": size},
        )
        for speakers in THESIS_POPULATIONS
        for size in THESIS_SIZES
    ]
    page.table(
        pivot([*results, *printed], ("population", "test_set", "system"), "gaussians"),
        "Accuracy, %, by number of Gaussians.",
    )


def _parts(page: Page, system: str, results: Sequence[Result]) -> None:
    page.heading(f"Vowels, voiced, unvoiced and all speech at 8 kHz: {system}")
    page.text(
        "Every kind of speech gets the same number of training and test vectors. The thesis (figures 4.6 to "
        "4.10) finds vowels best: with 40 speakers and 578 training vectors, over 10 points above voiced "
        "speech and 20 to 30 above all speech. For vowels it gives 100 % among 8 speakers, and about 55 % "
        "with 301 training and 50 test vectors. It plots the best number of Gaussians at each point. That "
        "choice is made on the test data and flatters the result, so it stands here beside a fixed number."
    )
    sizes = distinct(_sized(results), "gaussians")
    fixed = min(sizes, key=lambda size: abs(int(size) - FIXED_SIZE))
    titles = {fixed: f"{fixed} Gaussians", BEST: "best size, chosen on the tests"}
    shown = [
        replace(result, parameters={**result.parameters, "size": title})
        for size, title in titles.items()
        for result in select(results, metric="accuracy", gaussians=size)
    ]
    for vectors in distinct(shown, "train_vectors"):
        for title in distinct(shown, "size"):
            panels = _by_population(select(shown, train_vectors=vectors, size=title))
            page.plot(
                line_plot(panels, "test_vectors", "features", "Test vectors", ACCURACY),
                f"parts_{system}_{vectors}_vectors_{title.partition(',')[0]}",
                f"{vectors} training vectors; {title}. {BARS}",
            )
    page.details(
        pivot(shown, ("size", "population", "train_vectors", "features"), "test_vectors"),
        "The plotted accuracies, %, by number of test vectors",
    )
    page.table(
        _differences(
            [result for result in results if int(result.get("test_vectors")) <= 100],
            ("train_vectors", "test_vectors", "features"),
        ),
        "Points gained over all speech in the short tests, over all sizes, in the largest population.",
    )


def _differences(results: Sequence[Result], columns: Sequence[str]) -> Table:
    largest = max(distinct(results, "population"), key=int, default="")
    gains = select(results, metric="accuracy_difference", gaussians=MEAN, population=largest)
    rows = [
        (
            *map(result.get, columns),
            finding(result),
            f"{result.value:+.1f}",
            interval_text(result),
        )
        for result in gains
    ]
    labels = [*(column.replace("_", " ") for column in columns), "finding"]
    return sorted_table([*labels, "points", "95 % interval"], rows, len(labels))


def _sized(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if result.get("gaussians").isdecimal()]


def _by_population(results: Sequence[Result]) -> dict[str, list[Result]]:
    return {f"{size} speakers": select(results, population=size) for size in distinct(results, "population")}
