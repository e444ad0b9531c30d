"""Background speech on disk, read by jobs. A shard is a .npy file of stacked matrices, and their labels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np

from twosec.io.archive import ArchiveWriter, read_labels
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.background import Background, Converter, Label, Selected, Session, converted

R = TypeVar("R")

# Pages of a mapped file count as a job's memory until the map is dropped.
MAPPED_BYTES = 2**26


@dataclass(frozen=True)
class Shard:
    path: Path

    def __iter__(self) -> Iterator[Session]:
        """Matrices are views of the file, so those that a job doesn't touch cost nothing."""
        first, remap_at = 0, 0
        for (key, speaker, person, recording, copy, sex), count in read_labels(self.path):
            if first >= remap_at:
                rows = np.asarray(np.load(self.path, mmap_mode="r"))
                remap_at = first + MAPPED_BYTES // rows[0].nbytes
            label = Label(key, speaker, person, recording, int(copy), sex)
            yield Session(label, rows[first : (first := first + count)])


def write_shard(path: Path, sessions: Iterable[Session]) -> Shard:
    with ArchiveWriter(path) as writer:
        for label, matrix in sessions:
            writer.add(label.id, matrix, label)
    return Shard(path)


@dataclass(frozen=True)
class StoredBackground(Background):
    jobs: Jobs = field(default_factory=Jobs)

    def map(self, function: Callable[..., R], /, **shared: Any) -> Iterator[R]:
        parts = [Selected(shards, self.selection) for shards in self.jobs.split(self.shards)]
        return self.jobs.results(function, parts, function.__name__.lstrip("_"), **shared)

    @property
    def threads(self) -> int:
        return self.jobs.local_cores

    def convert(self, function: Converter, /, **shared: Any) -> Self:
        shards = self.map(_convert, converter=function, shared=shared, folder=JOB_FOLDER)
        return replace(self, shards=list(shards))


def _convert(
    sessions: Iterable[Session], converter: Converter, shared: dict[str, Any], folder: Path
) -> Shard:
    return write_shard(folder / "converted.npy", converted(sessions, converter, shared))
