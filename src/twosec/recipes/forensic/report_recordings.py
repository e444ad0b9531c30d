"""The part of the forensic report that says what was examined: the recordings, their spans and checksums."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import numpy as np
import soundfile

from twosec.api.voices import clock
from twosec.features.vad.quality import Quality
from twosec.io.data.long_audio import stretches
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import open_utterances, side_of
from twosec.io.formats.results import read_csv
from twosec.io.output.fingerprint import file_sha256
from twosec.models.background import batches
from twosec.recipes.forensic import wording
from twosec.recipes.forensic.case import CALL, DIARISED, KNOWN, QUESTIONED, REFERENCE, WHOLE, Case
from twosec.recipes.forensic.pieces import used_spans
from twosec.recipes.forensic.plots import Strip, spans_plot
from twosec.report.page import Page, Table

LIBRARIES = ("twosec", "numpy", "scipy", "scikit-learn", "soundfile", "av", "soxr", "onnxruntime")
STRIPS_A_PLOT, STRIP_STEPS = 21, 400
ORIGINS = {WHOLE: "speech found automatically", DIARISED: "voices parted automatically"}


def add_recordings(page: Page, case: Case, quality: Mapping[str, Quality]) -> None:
    page.heading("The recordings")
    by_key = {recording.id: recording for recording in case.data.utterances}
    page.table(_quality_table(case, case.having(KNOWN, QUESTIONED, CALL), quality), wording.QUALITY)
    for role in (KNOWN, QUESTIONED, CALL):
        title = "calls" if role == CALL else f"{role} speech"
        for recordings in batches((by_key[key] for key in case.having(role)), STRIPS_A_PLOT):
            if strips := [*_strips(case, recordings)]:
                page.plot(spans_plot(strips), f"spans_{role}", f"The {title}. {wording.SPANS}")
            page.table(_spans_table(case, recordings), f"The time used from the {title}, as minutes:seconds")
    if reference := case.having(REFERENCE):
        page.details(_quality_table(case, reference, quality), "The reference's recordings")
        page.listing(_spans_table(case, [by_key[key] for key in reference]), "The time used from them")


def _quality_table(case: Case, keys: Sequence[str], quality: Mapping[str, Quality]) -> Table:
    rows = [
        (
            case.name(key),
            case.role(key),
            *(f"{value:.1f}" for value in (found.seconds, found.speech_seconds, found.snr_db)),
            f"{found.bandwidth_hz:.0f}",
            f"{100 * found.clipped:.2f}",
        )
        for key, found in zip(keys, map(quality.__getitem__, keys), strict=True)
    ]
    header = ("Length, s", "Net speech, s", "SNR, dB", "Bandwidth, Hz", "Clipping, %")
    return Table(("Recording", "Role", *header), rows, labels=2)


def _spans_table(case: Case, recordings: Sequence[Utterance]) -> Table:
    rows = []
    for recording in recordings:
        origin, label_file = case.turns_origin(recording.id)
        spans = ", ".join(f"{clock(start)}-{clock(end)}" for start, end in used_spans(recording))
        rows.append(
            (case.name(recording.id), case.voice(recording.id)[0], label_file or ORIGINS[origin], spans)
        )
    return Table(("Recording", "Channel", "Turns from", "Spans"), rows, labels=4)


def _strips(case: Case, recordings: Sequence[Utterance]) -> Iterator[Strip]:
    for recording, file in open_utterances(recordings, {}):
        step, channel = max(int(file.seconds * file.rate / STRIP_STEPS), 1), side_of(recording, file) or 0
        peaks, done = np.zeros(int(file.seconds * file.rate) // step + 2), 0
        for block in stretches(file):
            np.maximum.at(
                peaks, np.arange(done, done := done + len(block)) // step, np.abs(block[:, channel])
            )
        yield Strip(
            case.name(recording.id), file.seconds, peaks[: (done - 1) // step + 1], used_spans(recording)
        )


def add_provenance(page: Page, inputs: Path, other_inputs: Sequence[Path]) -> None:
    page.heading("Inputs and versions")
    rows = [(row["file"], row["sha256"], row["bytes"]) for row in read_csv(inputs)]
    rows += [(str(path.absolute()), file_sha256(path), str(path.stat().st_size)) for path in other_inputs]
    page.details(Table(("File", "SHA-256", "Bytes"), rows, labels=2), "Checksums of the input files")
    versions = [(name, version(name)) for name in LIBRARIES]
    versions += [("libsndfile", soundfile.__libsndfile_version__), ("Python", platform.python_version())]
    page.table(
        Table(("Software", "Version"), versions, labels=2), f"On {platform.system()} {platform.machine()}"
    )
