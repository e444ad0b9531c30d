"""Segmentation without labels, over a data directory."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.features.vad.spans import intersect_spans
from twosec.io.audio import AudioFile
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import pieces
from twosec.io.data.utterance import Spans, Utterance
from twosec.io.data.utterance_audio import check_recordings, open_utterances, side_of, skipping
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.jobs.pool import Jobs
from twosec.pipeline.data_sets import TRIALS, read_by_name
from twosec.pipeline.features import skipped_remark
from twosec.progress import progress


def segment_sets(
    folders: Sequence[Path], settings: SegmentSettings, keep_unusable: bool, out: OutputDir, jobs: Jobs
) -> str:
    """Write each data directory with its spans, and return the summary line."""
    sets = read_by_name(folders)
    skipped: dict[str, str] = {}
    counts = []
    for folder, (name, data) in zip(folders, sets.items(), strict=True):
        segmented, reasons = segment_data(data, settings, jobs)
        spans = [span for utterance in segmented.utterances for span in utterance.spans or ()]
        counts.append(f"{sum(end - start for start, end in spans):.1f} s in {segmented}")
        if keep_unusable:
            unusable = [utterance for utterance in data.utterances if utterance.id in reasons]
            segmented = data.having([*segmented.utterances, *unusable])
        else:
            skipped |= reasons
        segmented.write(target := out.path / name if len(sets) > 1 else out.path)
        if (folder / TRIALS).exists():
            shutil.copyfile(folder / TRIALS, target / TRIALS)
    write_skipped(out.path, skipped)
    return f"{settings.part}, {'; '.join(counts)}, in {out.final}" + skipped_remark(skipped, out)


def segment_data(data: DataDir, settings: SegmentSettings, jobs: Jobs) -> tuple[DataDir, dict[str, str]]:
    """The utterances that have the part, with its spans, and why the others are left out."""
    check_recordings(data.utterances)
    parts = jobs.map(_segment_part, jobs.split(data.utterances), "segment", settings=settings)
    spans = {key: found for part, _ in parts for key, found in part.items()}
    skipped = {key: reason for _, part in parts for key, reason in part.items()}
    if not spans:
        raise UserError("no utterance can be used; first, {}: {}".format(*min(skipped.items())))
    found = (utterance for utterance in data.utterances if utterance.id in spans)
    return data.having(replace(utterance, spans=spans[utterance.id]) for utterance in found), skipped


def _segment_part(
    utterances: Sequence[Utterance], settings: SegmentSettings
) -> tuple[dict[str, Spans], dict[str, str]]:
    spans: dict[str, Spans] = {}
    skipped: dict[str, str] = {}
    for utterance, recording in open_utterances(progress(utterances, "segment"), skipped):
        with skipping(utterance, skipped):
            found = np.vstack(
                [
                    _find(piece, recording, settings) + (piece.start - utterance.start)
                    for piece in pieces(utterance, recording)
                ]
            )
            if utterance.spans is not None:
                found = intersect_spans(found, np.reshape(utterance.spans, (-1, 2)))
            if not len(found):
                raise UnusableAudio(f"--part={settings.part} finds nothing in it")
            spans[utterance.id] = tuple((start, end) for start, end in found.tolist())
    return spans, skipped


def _find(piece: Utterance, recording: AudioFile, settings: SegmentSettings) -> Floats:
    return find_spans(*recording.read(piece.start, piece.end, side_of(piece, recording)), settings)
