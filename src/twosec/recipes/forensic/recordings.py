"""Each recording of a case on its own: whether it can be used, how good it is, and its vector."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, fields, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.features.vad.quality import Quality, measure_quality
from twosec.features.vad.screening import kind_of_sound
from twosec.features.vad.spans import intersect_spans
from twosec.io.audio import AudioFile
from twosec.io.data.long_audio import pieces, read_excerpt
from twosec.io.data.utterance import Spans, Utterance
from twosec.io.data.utterance_audio import open_utterances, side_of, skipping
from twosec.io.formats.results import read_csv, write_csv
from twosec.io.formats.turns import merged
from twosec.io.output import OutputDir
from twosec.io.tables import write_skipped
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.subspace.vector_scoring import unit_length
from twosec.pipeline.features import ArchivePart, publish_archive, skipped_remark, write_part
from twosec.progress import progress
from twosec.recipes.forensic.case import QUESTIONED, Case
from twosec.system.conditioning import cut, load_speech, within_spans
from twosec.system.experts import Experts
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import System

QUALITY = "quality.csv"
LEAST_SPEECH_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 1.0
STRETCH_SECONDS = 4.0
VECTOR_BACKENDS = ("supervector", "embedding")


def screen_case(case: Case, out: OutputDir, jobs: Jobs) -> str:
    """Write the case with the spans to compare and quality.csv, less the recordings without speech."""
    parts = jobs.map(_screen_part, jobs.split(case.data.utterances), "screen")
    found = {key: one for part, _ in parts for key, one in part.items()}
    skipped = {key: reason for _, part in parts for key, reason in part.items()}
    for key in set(case.having(QUESTIONED)) & set(skipped):
        raise UserError(f"the questioned recording {case.name(key)} can't be used: {skipped[key]}")
    if not found:
        raise UserError("no recording can be used; first, {}: {}".format(*min(skipped.items())))
    kept = (replace(one, spans=found[one.id][0]) for one in case.data.utterances if one.id in found)
    case.data.having(kept).write(out.path)
    header = ["id", *(field.name for field in fields(Quality))]
    write_csv(out.path / QUALITY, header, ([key, *astuple(one)] for key, (_, one) in found.items()))
    write_skipped(out.path, skipped)
    seconds = sum(quality.speech_seconds for _, quality in found.values())
    return f"{seconds:.0f} s of speech in {len(found)} recordings, in {out.final}" + skipped_remark(
        skipped, out
    )


def read_quality(folder: Path) -> dict[str, Quality]:
    return {row.pop("id"): Quality(*map(float, row.values())) for row in read_csv(folder / QUALITY)}


def extract_vectors(system_file: Path, case: Case, out: OutputDir, jobs: Jobs) -> str:
    """Write an archive with a unit vector for each recording: those of the system's parts, joined."""
    system = System.load(system_file)
    if isinstance(system, Experts):  # vectors of different experts can't be compared
        system = system.experts[system.for_calls or 0]
    if any(part.backend not in VECTOR_BACKENDS for part in system.settings.parts):
        raise UserError(
            f"{system_file} gives no vectors; its --backend must be {' or '.join(VECTOR_BACKENDS)}"
        )
    parts = jobs.split(case.data.utterances)
    return publish_archive(jobs.map(_vector_part, parts, "vectors", system=system, folder=JOB_FOLDER), out)


def _screen_part(utterances: Sequence[Utterance]) -> tuple[dict[str, tuple[Spans, Quality]], dict[str, str]]:
    found: dict[str, tuple[Spans, Quality]] = {}
    skipped: dict[str, str] = {}
    for utterance, recording in open_utterances(progress(utterances, "screening"), skipped):
        with skipping(utterance, skipped):
            found[utterance.id] = _screen(utterance, recording)
    return found, skipped


def _screen(utterance: Utterance, recording: AudioFile) -> tuple[Spans, Quality]:
    """Marked spans stand as they are. Else long pauses, as while the other side talks, are shortened."""
    marked, rate = utterance.spans, recording.rate
    if rate < TELEPHONE_RATE:
        raise UnusableAudio(f"it is sampled at {rate} Hz, and {TELEPHONE_RATE} Hz is the least")
    found = merged(_speech_spans(utterance, recording)) if marked is None else marked
    spans = tuple(
        map(tuple, intersect_spans(np.reshape(found, (-1, 2)), np.array([[0, recording.seconds]])).tolist())
    )
    if not spans:
        raise UnusableAudio(_too_little(0))
    excerpt, (samples, _) = read_excerpt(replace(utterance, spans=spans), recording)
    used = within_spans(samples, rate, np.reshape(excerpt.spans or (), (-1, 2)))
    if len(used) < LEAST_SPEECH_SECONDS * rate:
        raise UnusableAudio(_too_little(len(used) / rate))
    quality = replace(measure_quality(used, rate), seconds=recording.seconds)
    stretches = cut(Speech(used, rate), STRETCH_SECONDS)
    if marked is None and not any(kind_of_sound(one.samples, rate) == "speech" for one in stretches):
        raise UnusableAudio(
            "it sounds like noise, tones or music; if there is speech, mark it in a segmentation"
        )
    if quality.speech_seconds < LEAST_SPEECH_SECONDS:
        raise UnusableAudio(_too_little(quality.speech_seconds))
    return spans, quality


def _speech_spans(utterance: Utterance, recording: AudioFile) -> Iterator[tuple[float, float]]:
    for piece in pieces(utterance, recording):
        audio = recording.read(piece.start, piece.end, side_of(piece, recording))
        for start, end in (piece.start + find_spans(*audio, SegmentSettings())).tolist():
            yield start - LONGEST_PAUSE_SECONDS / 2, end + LONGEST_PAUSE_SECONDS / 2


def _too_little(seconds: float) -> str:
    return f"it has {seconds:.1f} s of speech, and {LEAST_SPEECH_SECONDS:g} s is the least"


def _vector_part(utterances: Sequence[Utterance], system: System, folder: Path) -> ArchivePart:
    skipped: dict[str, str] = {}

    def vectors() -> Iterator[tuple[str, Floats]]:
        for utterance, speech in load_speech(
            progress(utterances, "vectors"), system.settings.shared, skipped
        ):
            with skipping(utterance, skipped):
                parts = zip(system.parts, system.features(speech).by_part, strict=True)
                own = [np.vstack([*part.backend.prepare([frames])]).mean(axis=0) for part, frames in parts]
                yield utterance.id, unit_length(np.hstack([*map(unit_length, own)]))[None]

    return write_part(folder, vectors(), skipped)
