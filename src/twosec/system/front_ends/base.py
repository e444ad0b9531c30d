"""A front end is the settings of some features, and the method that computes them.

To add one, write a module beside this one with a subclass of FrontEnd. Its fields become the
`--features.` options.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

from twosec.arrays import Floats
from twosec.models.registry import chosen_class
from twosec.settings import Settings
from twosec.system import front_ends


class Speech(NamedTuple):
    samples: Floats
    rate: int
    id: str = ""
    """The utterance's, for front ends that look features up."""
    was_wider: bool = False
    """Whether it had sound above the system's band, and so is no telephone call."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


@dataclass(frozen=True)
class FrontEnd(Settings, ABC):
    conf_options: ClassVar[dict[str, str]] = {"other": "config"}
    """The kinds of feature conf that it takes (mfcc, nrd or other), each with the option that names it."""

    @classmethod
    def option_for(cls, kind: str, name: str) -> str | None:
        """What it calls an option of such a conf, or None if that option has no say."""
        return name

    @abstractmethod
    def compute(self, speech: Speech) -> Floats:
        """[frames, dim] from speech at the system's rate and at a fixed level. May raise UnusableAudio."""

    def pinned(self) -> Self:
        """A front end that reads files notes what they hold, so that changing them makes results stale."""
        return self


@dataclass(frozen=True)
class CepstralFrontEnd(FrontEnd):
    """It takes the confs of steps/compute_mfcc.py, and so a recipe's --mfcc-config."""

    conf_options: ClassVar[dict[str, str]] = {"mfcc": "config"}


def find_front_end(name: str) -> type[FrontEnd]:
    front_end: type[FrontEnd] = chosen_class(front_ends, FrontEnd, "front-end", name)
    return front_end
