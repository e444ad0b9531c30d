"""Vectors made elsewhere, such as x-vectors, looked up by utterance id."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.io.archive import Archive
from twosec.io.output.fingerprint import fingerprint
from twosec.settings import option
from twosec.system.front_ends.base import FrontEnd, Speech


@dataclass(frozen=True)
class Vectors(FrontEnd):
    table: str = option("", "a .scp with a vector for each background, enrolment and test utterance")
    fingerprint: str = option("", "of that table; filled in for you")

    def pinned(self) -> Self:
        if not (path := Path(self.table).expanduser().absolute()).is_file():
            raise UserError(f"--features.table={self.table} is not a file; give the full path of a .scp")
        return replace(self, table=str(path), fingerprint=fingerprint(path))

    def compute(self, speech: Speech) -> Floats:
        if not speech.id:
            raise UserError(
                "vectors made elsewhere can't be cut or degraded; start from embedding-vectors.conf"
            )
        if speech.id not in self._archive:
            raise UnusableAudio(f"it has no vector in {self.table}")
        vectors = np.asarray(self._archive[speech.id], np.float32)
        if not np.isfinite(vectors).all():
            raise UnusableAudio(f"its vector in {self.table} holds NaN or infinite values")
        return vectors

    @cached_property
    def _archive(self) -> Archive:
        return Archive(Path(self.table))
