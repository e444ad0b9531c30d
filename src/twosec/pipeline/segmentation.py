"""Segmentation without labels, over a data directory."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from twosec.settings import option


@dataclass(frozen=True)
class SegmentDataSettings(SegmentSettings):
    keep_shorter: float = option(
        0.0, "a stretch in `segments` that is shorter than this stays whole, s", minimum=0
    )
    keep_unusable: bool = option(False, "so does an utterance in which nothing is found; else it is left out")


def segment_sets(folders: Sequence[Path], settings: SegmentDataSettings, out: OutputDir, jobs: Jobs) -> str:
    """Write each data directory with its spans, and return the summary line."""
    sets = read_by_name(folders)
    skipped: dict[str, str] = {}
    counts = []
    for folder, (name, data) in zip(folders, sets.items(), strict=True):
        segmented, reasons = segment_data(data, settings, jobs)
        segmented.write(target := out.path / name if len(sets) > 1 else out.path)
        if (folder / TRIALS).exists():
            shutil.copyfile(folder / TRIALS, target / TRIALS)
        skipped |= reasons
        counts.append(f"{sum(map(_kept_seconds, segmented.utterances)):.1f} s in {segmented}")
    write_skipped(out.path, skipped)
    return f"{settings.part}, {'; '.join(counts)}, in {out.final}" + skipped_remark(skipped, out)


def segment_data(data: DataDir, settings: SegmentDataSettings, jobs: Jobs) -> tuple[DataDir, dict[str, str]]:
    """The utterances with their spans, and why any is left out."""
    to_search = [
        utterance
        for utterance in data.utterances
        if utterance.end is None or utterance.end - utterance.start >= settings.keep_shorter
    ]
    if not to_search:
        return data, {}
    check_recordings(to_search)
    parts = jobs.map(_segment_part, jobs.split(to_search), "segment", settings=settings)
    spans = {key: found for part, _ in parts for key, found in part.items()}
    skipped = {key: reason for _, part in parts for key, reason in part.items() if not settings.keep_unusable}
    if len(skipped) == len(data):
        raise UserError("no utterance can be used; first, {}: {}".format(*min(skipped.items())))
    kept = (utterance for utterance in data.utterances if utterance.id not in skipped)
    return data.having(replace(each, spans=spans.get(each.id, each.spans)) for each in kept), skipped


def _kept_seconds(utterance: Utterance) -> float:
    whole = [(utterance.start, utterance.end)] if utterance.end else []
    return sum(end - start for start, end in utterance.spans or whole)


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
