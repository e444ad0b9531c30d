"""How well segmentation without labels agrees with TIMIT's phone labels."""

from pathlib import Path

import numpy as np

from twosec.corpora.phone_classes import PhoneSelection, select_phones
from twosec.evaluation.intervals import ratio, speaker_weights
from twosec.features.vad.spans import FRAMES_PER_SECOND, mark_spans
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.ctm import PHONES, read_ctm
from twosec.io.formats.results import Result
from twosec.pipeline.result_rows import Measurement, ResultRows

SEGMENTATION = "segmentation"


def score_segmentation(labelled: Path, found: Path, source: str, seed: int) -> list[Result]:
    """Precision, recall and F1 over frames of 10 ms, for the part that the folder `found` is named after."""
    selection = PhoneSelection(found.name, min_length=0)
    phones, speakers = read_ctm(labelled / PHONES), read_data_dir(labelled).by_speaker()
    spans = {utterance.id: utterance.spans or () for utterance in read_data_dir(found).utterances}
    counts = np.zeros((len(speakers), 3))
    for row, utterances in zip(counts, speakers.values(), strict=True):
        for utterance in utterances:
            pair = (
                np.array(spans.get(utterance.id, ())),
                np.array(select_phones(phones.get(utterance.id, ()), selection)),
            )
            frames = int(max(edges.max(initial=0) for edges in pair) * FRAMES_PER_SECOND) + 1
            automatic, labelled_frames = (mark_spans(edges, frames) for edges in pair)
            row += np.sum(automatic & labelled_frames), automatic.sum(), labelled_frames.sum()
    both, chosen, true = (speaker_weights(len(speakers), seed) @ counts).T
    figures = {
        "precision": ratio(both, chosen),
        "recall": ratio(both, true),
        "f1": ratio(2 * both, chosen + true),
    }
    rows = ResultRows(SEGMENTATION, "automatic", found.name, source)
    return [
        rows.row(metric, Measurement(replicates, int(true[0]), len(speakers)))
        for metric, replicates in figures.items()
    ]
