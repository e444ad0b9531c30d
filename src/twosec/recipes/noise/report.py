"""The report of egs/noise: Lima and Coelho's table I beside ours, and the test of their claim."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from twosec.io.formats.results import Result, distinct, select
from twosec.recipes.noise.data import headline_length
from twosec.recipes.noise.results import PAIRED, SWEEP, TABLE, NoiseEvaluation
from twosec.report.figures import plot_title, saved_plots
from twosec.report.findings import Findings
from twosec.report.page import Page, Table
from twosec.report.result_plots import line_plot
from twosec.report.score_plots import det_plot
from twosec.report.tables import interval_text, pivot, sorted_table
from twosec.report.terms import conf_terms

PUBLISHED = "published"
PUBLISHED_SECONDS = (25, 10, 5, 2, 1)
PUBLISHED_ERRORS = {
    ("clean", ""): (2.50, 3.75, 6.38, 9.57, 11.80),
    ("f16", "10"): (40.00, 46.67, 48.00, 49.55, 50.24),
    ("f16", "4"): (45.00, 50.00, 51.00, 53.64, 55.24),
    ("factory1", "10"): (50.00, 53.57, 55.21, 58.33, 59.52),
    ("factory1", "4"): (55.00, 55.36, 58.33, 58.80, 60.05),
}
PUBLISHED_ALPHAS = {"f16": "2.0", "factory1": "1.47"}

LEVELS = {"power": "equal power", "median": "equal median magnitude"}
THRESHOLD_METRICS = ("false_acceptance", "false_rejection", "half_total_error")
TERMS = {
    PUBLISHED: "the errors that Lima and Coelho print, on their own recordings",
    "paper": "Lima and Coelho's system, rebuilt here",
    "steady": "generated noise that stands in for f16",
    "knocking": "generated noise that stands in for factory1",
    "f16": "cockpit noise, which is Gaussian",
    "factory1": "factory noise, which is impulsive",
}
OTHER_CHAPTERS = (
    "The tests come from other chapters than the enrolment speech. That is harder than the paper's case, "
    "where each speaker read one text twice into one microphone."
)


def write_det_plots(evaluation: NoiseEvaluation, folder: Path) -> None:
    """At the longest test length and at two seconds, with a curve for each noise."""
    conditions = [condition.by_length() for condition in evaluation.conditions if not condition.is_sweep]
    for length in {max(conditions[0]), headline_length(list(conditions[0]))}:
        clean, *_ = at_length = [by_length[length] for by_length in conditions]
        curves = {
            " at ".join(part.labels.values()) + " dB" * (part is not clean): evaluation.det_curve(part)
            for part in at_length
        }
        title = plot_title(f"{evaluation.system}, {length:g} s", evaluation.source)
        det_plot(curves, title).save(folder, f"det_{length:g}s")


def noise_page(findings: Findings) -> Page:
    results, page = findings.results, Page("Speaker verification in noise", findings.source)
    page.terms |= conf_terms("systems") | TERMS
    page.text(
        "Six men and four women are enrolled on about 21 s of clean speech, and tested at 8 kHz in noise "
        f"that the systems are not told of. {OTHER_CHAPTERS} Intervals come from resampling the ten speakers."
    )
    page.heading("The paper's table I beside ours")
    page.table(
        comparison(results), "Error, %, by test length. Ours is the EER; the paper doesn't define its own."
    )
    page.details(
        _by_length(
            [result for result in select(results, experiment=TABLE) if result.metric in THRESHOLD_METRICS],
            "metric",
        ),
        "Errors, %, when a claim is accepted at a log-likelihood ratio of 0 or more, and their mean",
    )
    page.details(_intervals(select(results, experiment=TABLE, metric="eer")), "Each EER with its interval")
    page.table(
        alphas(results), "McCulloch's alpha of each noise: 2 is Gaussian, and lower is more impulsive."
    )
    if paired := select(results, experiment=PAIRED):
        rows = [
            (row.system, row.get("baseline"), row.test_set, f"{row.value:+.2f}", interval_text(row))
            for row in paired
        ]
        table = sorted_table(
            ("system", "baseline", "test set", "EER difference", "95 % interval"), rows, labels=3
        )
        page.table(table, "Each swapped feature conf against the first, in points, on the same short tests.")
    if sweep := select(results, experiment=SWEEP):
        _sweep(page, sweep)
    page.heading("DET plots")
    for folder in findings.folders:
        for name, plot in saved_plots(folder).items():
            caption = "Misses against false alarms in each noise. Bands are 95 % intervals of the misses."
            page.plot(plot, f"{name}_{folder.name}", caption)
    return page


def noise_summary(results: Sequence[Result]) -> str:
    """What the recipe prints besides its headline."""
    title = "Error, %, by test length (ours is the EER), beside the paper's table I:"
    tables = [title, comparison(results).as_text(), OTHER_CHAPTERS, alphas(results).as_text()]
    return "\n\n".join([*tables, "\n".join(verdicts(select(results, experiment=SWEEP)))]).rstrip()


def comparison(results: Sequence[Result]) -> Table:
    published = [
        Result(
            TABLE, PUBLISHED, "", "error", error, parameters={"noise": noise, "snr": snr, "seconds": seconds}
        )
        for (noise, snr), errors in PUBLISHED_ERRORS.items()
        for seconds, error in zip(PUBLISHED_SECONDS, errors, strict=True)
    ]
    return _by_length([*published, *select(results, experiment=TABLE, metric="eer")])


def alphas(results: Sequence[Result]) -> Table:
    named = (
        (result.test_set.removesuffix(".wav"), result.value) for result in select(results, metric="alpha")
    )
    rows = [(name, f"{alpha:.2f}", PUBLISHED_ALPHAS.get(name, "")) for name, alpha in named]
    return sorted_table(("noise", "measured alpha", "published alpha"), rows, labels=1)


def verdicts(sweep: Sequence[Result]) -> list[str]:
    """Whether the claim holds for each system and kind of level, from the sweep's two ends."""
    lines = []
    for system in distinct(sweep, "system"):
        for level, meaning in LEVELS.items():
            if not (changes := select(sweep, system=system, level=level, metric="eer_difference")):
                continue
            first, last = select(sweep, system=system, level=level, metric="eer")[0], changes[-1]
            rises, falls = last.low > 0, last.high < 0
            if float(last.get("alpha")) > float(first.get("alpha")):
                rises, falls = falls, rises
            finding = (
                "hurts more, as claimed" if rises else "hurts less" if falls else "makes no clear difference"
            )
            lines.append(
                f"{system}, at {meaning}: impulsive noise {finding}. From alpha {first.get('alpha')} to "
                f"{last.get('alpha')} the EER moves by {last.value:+.1f} points ({interval_text(last)})."
            )
    return lines


def _sweep(page: Page, sweep: Sequence[Result]) -> None:
    page.heading("Does impulsive noise hurt more?")
    page.text(
        "The paper's two noises differ in spectrum as well as in alpha. Here the noise is white at every "
        f"alpha, at {sweep[0].get('snr')} dB SNR, in tests of {sweep[0].get('seconds')} s. Below alpha 2 its "
        "variance is infinite, so its level is held in two ways. Equal power is the ordinary SNR of the "
        "samples drawn: a few peaks take most of the energy, and less is left between them. Equal median "
        "magnitude holds what lies between the peaks, and the peaks come on top."
    )
    errors = select(sweep, metric="eer")
    panels = {meaning: select(errors, level=level) for level, meaning in LEVELS.items()}
    page.plot(
        line_plot(panels, "alpha", "system", "Alpha", "EER, %"),
        "eer_by_alpha",
        "Error against alpha. Bars are 95 % intervals.",
    )
    page.table(pivot(errors, ("system", "level"), "alpha"), "EER, %, by alpha.")
    for line in verdicts(sweep):
        page.text(line)


def _by_length(results: Sequence[Result], *columns: str) -> Table:
    named = [
        replace(result, parameters={**result.parameters, "length": f"{result.get('seconds')} s"})
        for result in results
    ]
    return pivot(named, ("noise", "snr", "system", *columns), "length")


def _intervals(results: Sequence[Result]) -> Table:
    rows = [
        (
            result.system,
            result.test_set,
            result.get("seconds"),
            f"{result.value:.1f}",
            interval_text(result),
            result.trials,
        )
        for result in results
    ]
    return sorted_table(
        ("system", "test set", "seconds", "EER, %", "95 % interval", "trials"), rows, labels=3
    )
