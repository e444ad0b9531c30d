"""Any kind of features over a data directory, into an archive."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError, first_reasons
from twosec.features.framing import FrameSettings
from twosec.io.archive import ArchiveWriter, Rows, write_index
from twosec.io.conf import write_conf
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import PIECE_SECONDS, seconds_of
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import check_recordings, open_utterances, read_signal, skipping
from twosec.io.output import OutputDir
from twosec.io.tables import SKIPPED, write_skipped
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.pipeline.long_features import Extractor, long_features
from twosec.progress import progress

SETTINGS_FILE = "feats.conf"


@dataclass(frozen=True)
class ArchivePart:
    """The .npy file of one job."""

    path: Path
    rows: Rows
    dim: int
    skipped: dict[str, str]


def extract_features(
    data: DataDir, extract: Extractor, settings: FrameSettings, out: OutputDir, jobs: Jobs
) -> str:
    """Write the archive, and return the summary line."""
    check_recordings(data.utterances)

    def run(settings: FrameSettings) -> list[tuple[ArchivePart, list[int]]]:
        parts = jobs.split(data.utterances)
        return jobs.map(_extract_part, parts, "feats", extract=extract, settings=settings, folder=JOB_FOLDER)

    results = run(settings)
    rates = {rate for _, part_rates in results for rate in part_rates}
    if not settings.sample_frequency and rates:
        # Features taken at different rates can't be compared, and only the lowest band is common to all.
        settings = replace(settings, sample_frequency=min(rates))
        results = run(settings) if len(rates) > 1 else results
    write_conf(out.path / SETTINGS_FILE, settings)
    return publish_archive([part for part, _ in results], out)


def write_part(
    folder: Path, matrices: Iterable[tuple[str, Floats]], skipped: Mapping[str, str]
) -> ArchivePart:
    """`skipped` is read last, so the code that yields the matrices may still add to it."""
    with ArchiveWriter(folder / "feats.npy") as writer:
        for key, matrix in matrices:
            writer.add(key, matrix)
    return ArchivePart(folder / "feats.npy", writer.rows, writer.dim, dict(skipped))


def publish_archive(parts: Sequence[ArchivePart], out: OutputDir) -> str:
    """Make the parts one archive in `out`, and return the summary line."""
    skipped = {key: reason for part in parts for key, reason in part.skipped.items()}
    filled = {f"feats.{number}.npy": part for number, part in enumerate(parts, 1) if part.rows}
    if not filled:
        raise UserError(f"no utterance can be used{first_reasons(skipped)}")
    for name, part in filled.items():
        part.path.replace(out.path / name)
    write_index(out.path, {out.final / name: part.rows for name, part in filled.items()})
    write_skipped(out.path, skipped)
    lengths = [last - first + 1 for part in parts for first, last in part.rows.values()]
    dim = max(part.dim for part in parts)
    made = f"{len(lengths)} utterances, {sum(lengths)} frames of {dim} in {out.final}"
    return made + skipped_remark(skipped, out)


def skipped_remark(skipped: Mapping[str, str], out: OutputDir) -> str:
    """The end of a summary line."""
    if not skipped:
        return ""
    key, reason = min(skipped.items())
    return f"; {len(skipped)} left out, listed in {out.final / SKIPPED} (first, {key}: {reason})"


def _extract_part(
    utterances: Sequence[Utterance], extract: Extractor, settings: FrameSettings, folder: Path
) -> tuple[ArchivePart, list[int]]:
    skipped: dict[str, str] = {}
    rates: set[int] = set()

    with ArchiveWriter(folder / "feats.npy") as writer:
        for utterance, recording in open_utterances(progress(utterances, "features"), skipped):
            with skipping(utterance, skipped):
                if seconds_of(utterance, recording) > PIECE_SECONDS:
                    for block in long_features(utterance, recording, extract, settings):
                        writer.add(utterance.id, block)
                else:
                    spans = None if utterance.spans is None else np.array(utterance.spans).reshape(-1, 2)
                    writer.add(utterance.id, extract(*read_signal(utterance, recording), settings, spans))
                rates.add(recording.rate)
    # A long utterance may prove damaged when its first rows are already written.
    rows = {key: own for key, own in writer.rows.items() if key not in skipped}
    return ArchivePart(folder / "feats.npy", rows, writer.dim, skipped), sorted(rates)
