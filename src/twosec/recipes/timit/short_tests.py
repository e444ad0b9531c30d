"""Tests of a fraction of a second. From a whole sentence, nearly any features name all the speakers."""

from dataclasses import replace

import numpy as np

from twosec.errors import UserError
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Spans


def with_spans(data: DataDir, segmented: DataDir) -> DataDir:
    """The utterances of `data` as `segmented` has them; it has listed any that it lacks."""
    keys = {utterance.id for utterance in data.utterances}
    return segmented.having(utterance for utterance in segmented.utterances if utterance.id in keys)


def cut_short_tests(sentences: DataDir, seconds: float) -> DataDir:
    tests = [
        replace(sentence, id=f"{sentence.id}-{number:02}", recording=sentence.recording_id, spans=spans)
        for sentence in sentences.utterances
        for number, spans in enumerate(split_spans(sentence.spans or (), seconds), 1)
    ]
    if not tests:
        raise UserError(f"no test sentence has {seconds:g} s of speech")
    return DataDir(tests, sentences.genders)


def split_spans(spans: Spans, seconds: float) -> list[Spans]:
    """Consecutive pieces that each hold this much of the spans' time. The remainder is dropped."""
    starts, ends = np.reshape(spans, (-1, 2)).T
    elapsed = np.cumsum(ends - starts) - (ends - starts)
    pieces = []
    for number in range(int((ends - starts).sum() / seconds)):
        first, last = (
            np.clip(starts + edge * seconds - elapsed, starts, ends) for edge in (number, number + 1)
        )
        edges = np.column_stack([first, last]).round(6).tolist()
        pieces.append(tuple((start, end) for start, end in edges if start < end))
    return pieces
