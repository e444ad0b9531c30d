"""Screening over a data directory: each utterance's speech and its quality."""

from collections.abc import Collection, Sequence
from dataclasses import astuple, fields, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twosec.errors import UserError, first_reasons
from twosec.features.vad.quality import Quality, measure_quality
from twosec.io.audio import AudioFile
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import read_excerpt, seconds_of
from twosec.io.data.utterance import Spans, Utterance
from twosec.io.data.utterance_audio import check_recordings, open_utterances, side_of, skipping
from twosec.io.formats.results import read_csv, write_csv
from twosec.io.formats.turns import merged
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.jobs.pool import Jobs
from twosec.pipeline.features import skipped_remark
from twosec.progress import progress
from twosec.system.conditioning import within_spans
from twosec.system.screening import check_sample_rate, check_speech_seconds, spans_within, speech_stretches

QUALITY = "quality.csv"


class _Speech(NamedTuple):
    spans: Spans
    quality: Quality


def screen_data(data: DataDir, required: Collection[str], out: OutputDir, jobs: Jobs) -> str:
    """Write the usable utterances with their spans and quality.csv, and return the summary line."""
    check_recordings(data.utterances)
    parts = jobs.map(_screen_part, jobs.split(data.utterances), "screen")
    usable = {key: speech for part, _ in parts for key, speech in part.items()}
    skipped = {key: reason for _, part in parts for key, reason in part.items()}
    if lost := [key for key in required if key not in usable]:
        reason = skipped.get(lost[0], "it is not in the data directory")
        raise UserError(f"{lost[0]} is required, and can't be used: {reason}")
    if not usable:
        raise UserError(f"no recording can be used{first_reasons(skipped)}")
    kept = (utterance for utterance in data.utterances if utterance.id in usable)
    data.having(replace(utterance, spans=usable[utterance.id].spans) for utterance in kept).write(out.path)
    header = ["id", *(field.name for field in fields(Quality))]
    write_csv(out.path / QUALITY, header, ([key, *astuple(usable[key].quality)] for key in usable))
    write_skipped(out.path, skipped)
    seconds = sum(speech.quality.speech_seconds for speech in usable.values())
    made = f"{seconds:.0f} s of speech in {len(usable)} recordings, in {out.final}"
    return made + skipped_remark(skipped, out)


def read_quality(folder: Path | str) -> dict[str, Quality]:
    folder = Path(folder)
    return {row.pop("id"): Quality(*map(float, row.values())) for row in read_csv(folder / QUALITY)}


def _screen_part(utterances: Sequence[Utterance]) -> tuple[dict[str, _Speech], dict[str, str]]:
    usable: dict[str, _Speech] = {}
    skipped: dict[str, str] = {}
    for utterance, recording in open_utterances(progress(utterances, "screening"), skipped):
        with skipping(utterance, skipped):
            usable[utterance.id] = _screen(utterance, recording)
    return usable, skipped


def _screen(utterance: Utterance, recording: AudioFile) -> _Speech:
    """Spans that the utterance has already were marked as speech, and are trusted."""
    check_sample_rate(recording.rate)
    seconds = seconds_of(utterance, recording)
    if utterance.spans is None:
        spans = _find_speech(utterance, recording)
    else:
        spans = spans_within(utterance.spans, 0, seconds)
    check_speech_seconds(sum(end - start for start, end in spans))
    excerpt, (samples, rate) = read_excerpt(replace(utterance, spans=spans), recording)
    quality = measure_quality(within_spans(samples, rate, np.reshape(excerpt.spans or (), (-1, 2))), rate)
    check_speech_seconds(quality.speech_seconds)
    return _Speech(spans, replace(quality, seconds=seconds))


def _find_speech(utterance: Utterance, recording: AudioFile) -> Spans:
    """In seconds from the utterance's start. Long pauses, as while the other side talks, are shortened."""
    offset, end = utterance.start, utterance.start + seconds_of(utterance, recording)
    stretches = speech_stretches(recording, side_of(utterance, recording), ((offset, end),))
    return merged((start - offset, stop - offset) for stretch in stretches for start, stop in stretch.spans)
