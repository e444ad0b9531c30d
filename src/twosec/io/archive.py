"""Feature archives: plain .npy files of stacked utterances, indexed by feats.scp. Kaldi's are read too."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import IO, NamedTuple, Self

import numpy as np
from numpy.lib import format as npy

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.commands import run_piped
from twosec.io.data.utterance import is_command
from twosec.io.formats.kaldi_ark import read_matrix_at, read_piped_matrix
from twosec.io.tables import SKIPPED, Entry, read_table, read_values, write_table

INDEX = "feats.scp"
LABELS_SUFFIX = ".labels"
Rows = dict[str, tuple[int, int]]
"""The first and last row of each utterance, both included."""

# Kaldi cuts a range that is this much too long, as ranges made from segment times can be.
KALDI_SPARE_ROWS = 3

_RANGES = re.compile(r"(\d{1,18}:\d{1,18}|:)?(?:,(\d{1,18}:\d{1,18}|:))?\]")
_OFFSET = re.compile(r"(.+):(\d{1,18})")


class Row(NamedTuple):
    """A matrix on its way into an archive."""

    key: str
    matrix: Floats
    archive: str = ""
    """The subfolder, where a tool writes several archives."""
    labels: Sequence[object] = ()


class ArchiveWriter:
    """Appends matrices to one float32 .npy file, holding none of them in memory."""

    def __init__(self, path: Path | str) -> None:
        self.rows: Rows = {}
        self.frames = self.dim = 0
        self._path = Path(path)
        self._file = self._path.open("wb")
        self._labels: IO[str] | None = None
        self._write_header()

    def add(self, key: str, features: Floats, labels: Sequence[object] = ()) -> None:
        """Append [frames, dim]. The same key again, straight away, extends its matrix.

        Labels go in a file beside the matrices, for `read_labels`.
        """
        if np.count_nonzero(np.isfinite(features)) < features.size:
            raise UserError(f"the features of {key} hold NaN or infinite values")
        if not features.size or (self.frames and features.shape[1] != self.dim):
            raise UserError(
                f"the features of {key} have shape {features.shape}; expected frames of {self.dim}"
            )
        self._file.write(np.ascontiguousarray(features, dtype="<f4").data)
        first = self.rows.get(key, (self.frames,))[0]
        self.frames, self.dim = self.frames + len(features), features.shape[1]
        self.rows[key] = (first, self.frames - 1)
        if labels:
            if not self._labels:
                self._labels = self._path.with_suffix(LABELS_SUFFIX).open("w", encoding="utf-8", newline="\n")
            self._labels.write("\t".join(map(str, labels)) + f"\t{len(features)}\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._labels:
            self._labels.close()
        with self._file:
            self._file.seek(0)
            self._write_header()

    def _write_header(self) -> None:
        # NumPy pads the header to 128 bytes for any two-dimensional shape, so it can be rewritten in place.
        header = {"descr": "<f4", "fortran_order": False, "shape": (self.frames, self.dim)}
        npy.write_array_header_1_0(self._file, header)


def read_labels(path: Path | str) -> Iterator[tuple[list[str], int]]:
    """The labels and the number of rows of each matrix in a .npy file, in order."""
    path = Path(path)
    if (labels_file := path.with_suffix(LABELS_SUFFIX)).exists() or np.load(path, mmap_mode="r").size:
        with labels_file.open(encoding="utf-8", newline="\n") as lines:
            for line in lines:
                *labels, count = line.split("\t")
                yield labels, int(count)


def archive_files(folder: Path | str) -> list[Path]:
    """Its .npy files, in the order of the jobs that wrote them."""
    folder = Path(folder)
    return sorted(folder.glob("feats.*.npy"), key=lambda path: int(path.suffixes[0][1:]))


def write_index(folder: Path | str, archives: Mapping[Path, Rows]) -> None:
    """Write `folder`/feats.scp for .npy files at these final paths."""
    write_table(
        Path(folder, INDEX),
        {
            key: f"{path}[{first}:{last}]"
            for path, rows in archives.items()
            for key, (first, last) in rows.items()
        },
    )


class Archive(Mapping[str, Floats]):
    """The matrices of a feats.scp, or of the folder that has one, by utterance. They load when asked for."""

    def __init__(self, path: Path | str) -> None:
        self.index = Path(path, INDEX) if Path(path).is_dir() else Path(path)
        self._entries = read_table(self.index, "utterance file.npy[first:last]")
        skipped = self.index.with_name(SKIPPED)
        self.skipped = read_values(skipped) if skipped.exists() else {}
        """Why the tool that wrote the archive left utterances out."""
        self._open: tuple[str, Floats] | None = None

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> Floats:
        entry = self._entries[key]
        place, _, ending = entry.value.rpartition("[")
        if ranges := place and _RANGES.fullmatch(ending):
            rows, columns = ranges.groups()
        else:
            place, rows, columns = entry.value, None, None
        try:
            matrix = self._open[1] if self._open and self._open[0] == place else self._load(place)
        except (OSError, ValueError, EOFError, UserError) as error:
            raise entry.line.error(f"can't read the features of {key}: {error}") from None
        matrix = matrix[_range(rows, len(matrix), entry, 0 if place.endswith(".npy") else KALDI_SPARE_ROWS)]
        return matrix[:, _range(columns, matrix.shape[1], entry)] if columns else matrix

    def _load(self, place: str) -> Floats:
        path, offset = within.groups() if (within := _OFFSET.fullmatch(place)) else (place, None)
        if is_command(command := path.rstrip()):
            with run_piped(command, named=True) as piped:
                if piped.failed:
                    raise UserError(piped.outcome)
                return read_piped_matrix(piped.output)
        if offset is not None or not path.endswith(".npy"):
            return read_matrix_at(Path(path), int(offset or 0))
        matrix = np.asarray(np.load(path, mmap_mode="r"))
        if matrix.ndim != 2:
            raise UserError(f"{path} holds shape {matrix.shape}, not [frames, dim]")
        self._open = (path, matrix)
        return matrix


def _range(text: str | None, size: int, entry: Entry, spare: int = 0) -> slice:
    if text is None or text == ":":
        return slice(None)
    start, _, end = text.partition(":")
    first, last = int(start), int(end)
    if not first <= last < size + spare or first >= size:
        raise entry.line.error(f"the range {text} is not within 0:{size - 1}; compute the features again")
    return slice(first, last + 1)
