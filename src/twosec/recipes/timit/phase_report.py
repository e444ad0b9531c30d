"""The part of egs/timit's report on NRD and automatic segmentation: the thesis's sections 4.4 and 5.1."""

from collections.abc import Sequence
from dataclasses import replace

from twosec.io.formats.results import Result, distinct, select
from twosec.pipeline.cross_validation import THESIS_PROTOCOL
from twosec.pipeline.cross_validation_results import EVERYONE
from twosec.recipes.timit.segmentation_scoring import SEGMENTATION
from twosec.report.cross_validation import gain_table
from twosec.report.page import Page
from twosec.report.tables import interval_text, pivot, sorted_table

THESIS_TABLE = {"MFCC": 62, "NRD": 46, "MFCC+NRD": 58}
SENTENCE_FOLDS = "utterance_folds"
PHASE_TERMS = {
    "mfcc_voicebox": "the thesis's cepstra",
    "nrd_thesis": "the thesis's NRDs, of harmonics 2 to 15",
    "nrd_telephone": "NRD that does without the fundamental",
    "automatic_vowels": "vowels found without the phone labels",
    "automatic_steady": "the steady parts of speech, found without the phone labels",
    "telephone": "the labelled vowels, through the telephone band",
    "10_frame": "decisions on pieces of ten frames",
    "precision": "the share of the frames found that the labels agree with",
    "recall": "the share of the labelled frames that were found",
    "f1": "the harmonic mean of precision and recall",
}


def add_phase_sections(page: Page, results: Sequence[Result]) -> None:
    if nnge := select(results, experiment=THESIS_PROTOCOL, metric="accuracy"):
        page.heading("NNge on vowels: the thesis's table 4.4")
        page.text("Ten-fold cross-validation over frames, so frames of one vowel lie on both sides.")
        printed = [
            replace(nnge[0], system=f"thesis, {name}", value=value) for name, value in THESIS_TABLE.items()
        ]
        page.table(pivot([*nnge, *printed], ("system",), "metric"), "Frame accuracy, %")

    protocols = [name for name in distinct(results, "experiment") if name.startswith(SENTENCE_FOLDS)]
    if protocols:
        page.heading("NRD with GMMs")
        page.text(
            "Five folds of whole sentences, on voiced frames. a+b joins features; a+b fused averages their "
            "scores. Women (f) are told from women, and men (m) from men. The telephone band is causal, and "
            "applies to training and tests."
        )
    for protocol in protocols:
        test = protocol.removeprefix(SENTENCE_FOLDS).replace("_", " ").strip() or "a sentence's vowels"
        accuracies = select(results, experiment=protocol, metric="accuracy")
        page.table(pivot(accuracies, ("test_set", "system"), "sex"), f"Accuracy from {test}, %")
        page.table(gain_table(select(results, sex=EVERYONE), protocol), f"Paired gains from {test}")

    if scores := select(results, experiment=SEGMENTATION):
        page.heading("Segmentation without labels")
        rows = [
            (result.test_set, result.metric, f"{result.value:.3f}", interval_text(result))
            for result in scores
        ]
        table = sorted_table(("part", "metric", "value", "95 % interval"), rows, labels=2)
        page.table(table, "Agreement with the phone labels, over frames of 10 ms")
