"""What every back end does: train on background, enrol, and score a block of tests against a block of models.

To add one, write a module beside this one with a frozen dataclass derived from Backend, and a conf.
Its fields are saved with the system, so they are arrays, numbers, or dataclasses of those.
"""

import typing
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from twosec.arrays import Floats
from twosec.models import backends
from twosec.models.background import Background
from twosec.models.registry import chosen_class
from twosec.settings import Settings


@dataclass(frozen=True, eq=False)
class Backend(ABC):
    settings: Settings
    """A subclass narrows this type, and those fields become the conf's `--model.` options."""

    symmetric: ClassVar[bool] = False
    """Whether a model, as one row, is also a prepared test. Then S-norm keeps one cohort instead of two."""
    has_vectors: ClassVar[bool] = False
    """Whether a prepared test is a vector that stands for the recording, or several to average."""
    fixed_size: ClassVar[bool] = True
    """Whether all models are of one size. If not, `score` gets them padded with zeros to the longest."""

    @classmethod
    @abstractmethod
    def train(cls, settings: Any, background: Background) -> Self: ...

    @abstractmethod
    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        """One speaker's recordings, each [frames, dim], to a model: a vector."""

    def prepare(self, tests: Sequence[Floats]) -> Iterable[Floats]:
        """The work on tests that no model affects: a matrix for each."""
        return tests

    @property
    def models_hold_tests(self) -> bool:
        """Whether `as_test` can spare the work of `prepare` for a recording that was enrolled alone."""
        return False

    def as_test(self, model: Floats) -> Floats:
        """That recording as a prepared test."""
        return model[None]

    def vector(self, frames: Floats) -> Floats:
        """A recording as one vector, if the back end `has_vectors`."""
        return np.asarray(np.vstack([*self.prepare([frames])]).mean(axis=0))

    @abstractmethod
    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        """[models, size] and prepared tests to [models, tests]. A score depends on that pair alone."""

    @classmethod
    def default_settings(cls) -> Settings:
        settings: Settings = typing.get_type_hints(cls)["settings"]()
        return settings


@dataclass(frozen=True, eq=False)
class UbmBackend(Backend):
    """A back end whose training starts with a UBM. That step is apart, so that systems can share it."""

    ubm_type: ClassVar[type]

    @classmethod
    @abstractmethod
    def ubm_settings(cls, settings: Any) -> Settings:
        """Those of its settings that the UBM depends on."""

    @classmethod
    @abstractmethod
    def train_ubm(cls, settings: Any, background: Background) -> Any: ...

    @classmethod
    @abstractmethod
    def train_with(cls, ubm: Any, settings: Any, background: Background) -> Self: ...

    @classmethod
    def train(cls, settings: Any, background: Background) -> Self:
        return cls.train_with(cls.train_ubm(settings, background), settings, background)


def find_backend(name: str) -> type[Backend]:
    backend: type[Backend] = chosen_class(backends, Backend, "backend", name)
    return backend
