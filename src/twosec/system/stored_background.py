"""Background speech on disk, read by jobs. A shard is a .npy file of stacked matrices, and their labels."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

import numpy as np

from twosec.io.archive import ArchiveWriter
from twosec.jobs.pool import JOB_FOLDER, Jobs
from twosec.models.background import Background, Converter, Label, Selected, Session, converted

R = TypeVar("R")

LABELS_SUFFIX = ".labels"

# Pages of a mapped file count as a job's memory until the map is dropped.
MAPPED_BYTES = 2**26


@dataclass(frozen=True)
class Shard:
    path: Path

    def __iter__(self) -> Iterator[Session]:
        """Matrices are views of the file, so those that a job doesn't touch cost nothing."""
        first, remap_at = 0, 0
        with self.path.with_suffix(LABELS_SUFFIX).open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                key, speaker, person, recording, copy, sex, count = line.split("\t")
                if first >= remap_at:
                    rows = np.asarray(np.load(self.path, mmap_mode="r"))
                    remap_at = first + MAPPED_BYTES // rows[0].nbytes
                label = Label(key, speaker, person, recording, int(copy), sex)
                yield Session(label, rows[first : (first := first + int(count))])


class ShardWriter(ArchiveWriter):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._labels = path.with_suffix(LABELS_SUFFIX).open("w", encoding="utf-8", newline="\n")

    def add_session(self, session: Session) -> None:
        self.add(session.label.id, session.matrix)
        print(*session.label, len(session.matrix), sep="\t", file=self._labels)

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._labels:
            super().__exit__(kind, error, trace)


@dataclass(frozen=True)
class StoredBackground(Background):
    jobs: Jobs = field(default_factory=Jobs)

    def map(self, function: Callable[..., R], /, **shared: Any) -> Iterator[R]:
        parts = [Selected(shards, self.selection) for shards in self.jobs.split(self.shards)]
        return self.jobs.results(function, parts, function.__name__.lstrip("_"), **shared)

    def convert(self, function: Converter, /, **shared: Any) -> Self:
        shards = self.map(_convert, converter=function, shared=shared, folder=JOB_FOLDER)
        return replace(self, shards=list(shards))


def _convert(
    sessions: Iterable[Session], converter: Converter, shared: dict[str, Any], folder: Path
) -> Shard:
    with ShardWriter(path := folder / "converted.npy") as writer:
        for session in converted(sessions, converter, shared):
            writer.add_session(session)
    return Shard(path)
