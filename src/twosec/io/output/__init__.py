"""Outputs that appear whole or not at all, and never replace a file that twosec didn't make."""

import fcntl
import filecmp
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from twosec.errors import UserError
from twosec.io.output.fingerprint import Stamp, read_stamp, stamp_path
from twosec.io.output.sources import edited


@dataclass(frozen=True)
class Output:
    """A tool writes to `path`, a hidden draft. When it succeeds, that moves to `final`."""

    final: Path
    is_folder: ClassVar[bool]

    @property
    def path(self) -> Path:
        return self._draft if self.is_folder else self._draft / self.final.name

    @property
    def folder(self) -> Path:
        """The folder that the finished files lie in."""
        return self.final if self.is_folder else self.final.parent

    def bookkeeping(self, suffix: str) -> Path:
        return stamp_path(self.final, self.is_folder).with_suffix(suffix)

    def stamp(self) -> Stamp:
        return read_stamp(self.bookkeeping(".json")) or Stamp()

    def finished(self, wanted: Stamp) -> Stamp | None:
        """Its stamp, if it is whole, has this key, and its code is unedited. Idle conf edits are noted."""
        stamp = self.stamp()
        if stamp.key != wanted.key or edited(stamp.code):
            return None
        if not all((self.folder / name).exists() for name in stamp.files):
            return None
        if stamp.confs != wanted.confs:
            replace(stamp, confs=wanted.confs).write(self.bookkeeping(".json"))
        return stamp

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """Hold the output against other processes, with an empty draft that is gone afterwards."""
        if self.final.exists() and self.final.is_dir() != self.is_folder:
            raise UserError(
                f"{self.final} is in the way of an output {'folder' if self.is_folder else 'file'}"
            )
        if not self.is_folder:
            self._refuse_foreign([self.final.name])
        with locked(self.bookkeeping(".lock"), f"waiting for another process that writes {self.final}"):
            shutil.rmtree(self._draft, ignore_errors=True)
            self._draft.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(self._draft, ignore_errors=True)

    def publish(self, stamp: Stamp) -> None:
        """Put the draft in place of what the tool wrote before."""
        new = sorted(
            str(path.relative_to(self._draft)) for path in self._draft.rglob("*") if not path.is_dir()
        )
        old = self._refuse_foreign(new)
        # A file that stays the same keeps its dates, so nothing made from it is redone.
        same = {name for name in old.intersection(new) if _identical(self.folder / name, self._draft / name)}
        replace(stamp, key="", files=sorted(old.union(new))).write(self.bookkeeping(".json"))
        # Indexes go first and come last, so that none ever points into the wrong data.
        for name in sorted(old - same, key=lambda name: not name.endswith(".scp")):
            self._remove(Path(name))
        for name in sorted(set(new) - same, key=lambda name: name.endswith(".scp")):
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._draft / name).replace(self.folder / name)
        replace(stamp, files=new).write(self.bookkeeping(".json"))

    @property
    def _draft(self) -> Path:
        return self.bookkeeping(".partial")

    def _refuse_foreign(self, names: list[str]) -> set[str]:
        """Returns the files that are ours to replace."""
        replaceable = set(self.stamp().files)
        for name in names:
            if name not in replaceable and os.path.lexists(self.folder / name):
                raise UserError(
                    f"{self.folder / name} exists and this tool didn't make it; move it, or write elsewhere"
                )
        return replaceable

    def _remove(self, name: Path) -> None:
        (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # stops at the first folder that still holds something
            for parent in name.parents[:-1]:
                (self.folder / parent).rmdir()


@dataclass(frozen=True)
class OutputDir(Output):
    is_folder = True


@dataclass(frozen=True)
class OutputFile(Output):
    is_folder = False


@contextmanager
def locked(path: Path, waiting_message: str) -> Iterator[None]:
    """An exclusive lock, which the system frees however the holder ends."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print(waiting_message, file=sys.stderr, flush=True)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _identical(old: Path, new: Path) -> bool:
    return old.is_file() and new.is_file() and filecmp.cmp(old, new, shallow=False)
