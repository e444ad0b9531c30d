"""Segmentation without labels, over a data directory."""

from collections.abc import Sequence
from dataclasses import replace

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
from twosec.pipeline.features import skipped_remark
from twosec.progress import progress


def segment_data(data: DataDir, settings: SegmentSettings, out: OutputDir, jobs: Jobs) -> str:
    """Write the data directory with its spans, and return the summary line."""
    check_recordings(data.utterances)
    parts = jobs.map(_segment_part, jobs.split(data.utterances), "segment", settings=settings)
    spans = {key: found for part, _ in parts for key, found in part.items()}
    skipped = {key: reason for _, part in parts for key, reason in part.items()}
    if not spans:
        raise UserError("no utterance can be used; first, {}: {}".format(*min(skipped.items())))
    kept = data.having(replace(one, spans=spans[one.id]) for one in data.utterances if one.id in spans)
    kept.write(out.path)
    write_skipped(out.path, skipped)
    seconds = sum(end - start for found in spans.values() for start, end in found)
    return f"{settings.part}, {seconds:.1f} s in {kept}, in {out.final}" + skipped_remark(skipped, out)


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
