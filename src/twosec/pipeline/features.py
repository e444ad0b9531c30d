"""Any kind of features over a data directory, into archives. Jobs write parts, which are then gathered."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError, first_reasons
from twosec.features.fourier import compiled_transforms
from twosec.features.framing import FrameSettings
from twosec.io.archive import LABELS_SUFFIX, ArchiveWriter, Row, Rows, write_index
from twosec.io.conf import write_conf
from twosec.io.data.directory import DataDir
from twosec.io.data.long_audio import PIECE_SECONDS, rough_seconds, seconds_of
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


@dataclass(frozen=True)
class Destination:
    """A folder that is written at `path`, and whose indexes must point to where it will end up."""

    path: Path
    final: Path

    @classmethod
    def of(cls, out: OutputDir) -> "Destination":
        return cls(out.path, out.final)

    def __truediv__(self, name: str) -> "Destination":
        return Destination(self.path / name, self.final / name)


@dataclass(frozen=True)
class Written:
    matrices: int = 0
    frames: int = 0
    skipped: dict[str, str] = field(default_factory=dict)

    def __add__(self, other: "Written") -> "Written":
        return Written(
            self.matrices + other.matrices, self.frames + other.frames, self.skipped | other.skipped
        )

    def summary(self, out: OutputDir) -> str:
        made = f"{self.matrices} matrices, {self.frames} frames in {out.final}"
        return made + skipped_remark(self.skipped, out)


def extract_features(
    data: DataDir,
    extract: Extractor,
    settings: FrameSettings,
    out: OutputDir,
    jobs: Jobs,
    compiled_hours: float = 2.0,
) -> str:
    """Write the archive, and return the summary line.

    From `compiled_hours` of audio on, compiled transforms repay their start. All the jobs' audio counts, so
    that not even the rounding depends on their number.
    """
    check_recordings(data.utterances)
    shared = {"extract": extract, "is_long": sum(map(rough_seconds, data.utterances)) > 3600 * compiled_hours}

    def run(settings: FrameSettings) -> list[tuple[ArchivePart, list[int]]]:
        parts = jobs.split(data.utterances)
        return jobs.map(_extract_part, parts, "feats", settings=settings, folder=JOB_FOLDER, **shared)

    results = run(settings)
    rates = {rate for _, part_rates in results for rate in part_rates}
    if not settings.sample_frequency and rates:
        # Features taken at different rates can't be compared, and only the lowest band is common to all.
        settings = replace(settings, sample_frequency=min(rates))
        results = run(settings) if len(rates) > 1 else results
    write_conf(out.path / SETTINGS_FILE, settings)
    return publish_archive([part for part, _ in results], out)


def write_archives(
    produce: Callable[..., Iterable[Row]],
    parts: Sequence[Any],
    out: Destination,
    jobs: Jobs,
    may_be_empty: bool = False,
    **shared: Any,
) -> Written:
    """Run `produce(part, skipped, **shared)` as a job on each part, and gather the archives that it names."""
    results = jobs.map(_produce_part, parts, "feats", produce=produce, shared=shared, folder=JOB_FOLDER)
    written = Written(skipped={key: reason for _, skipped in results for key, reason in skipped.items()})
    names = dict.fromkeys(name for archives, _ in results for name in archives)
    if not (names or may_be_empty):
        raise UserError(f"no utterance can be used for {out.final}{first_reasons(written.skipped)}")
    for name in names:
        written += _gather([archives[name] for archives, _ in results if name in archives], out / name)
    return written


def write_part(
    folder: Path, matrices: Iterable[tuple[str, Floats]], skipped: Mapping[str, str]
) -> ArchivePart:
    """One job's part of a lone archive. `skipped` is read last, so `matrices` may still add to it."""
    parts = _write_rows(folder, (Row(key, matrix) for key, matrix in matrices))
    return replace(parts.get("", ArchivePart(folder, {}, 0, {})), skipped=dict(skipped))


def publish_archive(parts: Sequence[ArchivePart], out: OutputDir) -> str:
    """Make the parts one archive in `out`, and return the summary line."""
    skipped = {key: reason for part in parts for key, reason in part.skipped.items()}
    if not any(part.rows for part in parts):
        raise UserError(f"no utterance can be used{first_reasons(skipped)}")
    written, dim = _gather(parts, Destination.of(out)), max(part.dim for part in parts)
    write_skipped(out.path, skipped)
    made = f"{written.matrices} utterances, {written.frames} frames of {dim} in {out.final}"
    return made + skipped_remark(skipped, out)


def skipped_remark(skipped: Mapping[str, str], out: OutputDir) -> str:
    """The end of a summary line."""
    if not skipped:
        return ""
    key, reason = min(skipped.items())
    return f"; {len(skipped)} left out, listed in {out.final / SKIPPED} (first, {key}: {reason})"


def _extract_part(
    utterances: Sequence[Utterance], extract: Extractor, settings: FrameSettings, is_long: bool, folder: Path
) -> tuple[ArchivePart, list[int]]:
    skipped: dict[str, str] = {}
    rates: set[int] = set()

    def matrices() -> Iterator[tuple[str, Floats]]:
        for utterance, recording in open_utterances(progress(utterances, "features"), skipped):
            with skipping(utterance, skipped):
                if seconds_of(utterance, recording) > PIECE_SECONDS:
                    for block in long_features(utterance, recording, extract, settings):
                        yield utterance.id, block
                else:
                    spans = None if utterance.spans is None else np.array(utterance.spans).reshape(-1, 2)
                    yield utterance.id, extract(*read_signal(utterance, recording), settings, spans)
                rates.add(recording.rate)

    with compiled_transforms(is_long):
        part = write_part(folder, matrices(), skipped)
    # A long utterance may prove damaged when its first rows are already written.
    whole = {key: rows for key, rows in part.rows.items() if key not in skipped}
    return replace(part, rows=whole), sorted(rates)


def _produce_part(
    part: Any, produce: Callable[..., Iterable[Row]], shared: dict[str, Any], folder: Path
) -> tuple[dict[str, ArchivePart], dict[str, str]]:
    skipped: dict[str, str] = {}
    return _write_rows(folder, produce(part, skipped, **shared)), skipped


def _write_rows(folder: Path, rows: Iterable[Row]) -> dict[str, ArchivePart]:
    """By archive."""
    writers: dict[str, ArchiveWriter] = {}
    with ExitStack() as stack:
        for key, matrix, archive, labels in rows:
            if archive not in writers:
                writers[archive] = stack.enter_context(ArchiveWriter(folder / f"feats{archive}.npy"))
            writers[archive].add(key, matrix, labels)
    return {
        archive: ArchivePart(folder / f"feats{archive}.npy", writer.rows, writer.dim, {})
        for archive, writer in writers.items()
    }


def _gather(parts: Sequence[ArchivePart], out: Destination) -> Written:
    filled = {f"feats.{number}.npy": part for number, part in enumerate(parts, 1) if part.rows}
    out.path.mkdir(parents=True, exist_ok=True)
    for name, part in filled.items():
        part.path.replace(out.path / name)
        if (labels := part.path.with_suffix(LABELS_SUFFIX)).exists():
            labels.replace((out.path / name).with_suffix(LABELS_SUFFIX))
    write_index(out.path, {out.final / name: part.rows for name, part in filled.items()})
    lengths = [last - first + 1 for part in parts for first, last in part.rows.values()]
    return Written(len(lengths), sum(lengths))
