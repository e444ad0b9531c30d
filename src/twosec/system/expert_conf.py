"""A conf with `--experts=a.conf,b.conf`: several whole systems, each trained for one kind of recording.

Its other options change every expert, or with a prefix, as in `--a.augment.snr=0,15`, one. A conf without
`--experts` is the case of one expert with no name.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from twosec.errors import UserError
from twosec.io.conf import Assignment, read_conf
from twosec.settings import Option, Settings
from twosec.system.conf import FeatureSettings, PartSettings, Role, SharedSettings, SystemSettings
from twosec.system.feature_confs import SWAPS, conf_path


@dataclass(frozen=True)
class ExpertSettings(Settings):
    names: tuple[str, ...] = ()
    systems: tuple[SystemSettings, ...] = (SystemSettings(),)

    system_type: ClassVar[type[SystemSettings]] = SystemSettings

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Self:
        """As `twosec.io.conf.load_settings` reads a conf."""
        assignments = list(assignments)
        listings = [given for given in assignments if given.name == "experts"]
        confs = expert_confs(listings[-1]) if listings else {}
        by_expert = [
            [*read_conf(path), *_changes_to(name, confs, assignments)] for name, path in confs.items()
        ]
        settings = cls(tuple(confs), tuple(map(cls.system_type.from_assignments, by_expert or [assignments])))
        for given in assignments:
            if given.name in SWAPS and not settings.takes_conf(SWAPS[given.name]):
                raise given.error(f"no front end of this system would use --{given.name}")
        return settings

    def check(self) -> None:
        if len({(system.shared.sample_frequency, system.shared.max_pause) for system in self.systems}) > 1:
            raise UserError("experts get the same audio: give them one --sample-frequency and --max-pause")

    def for_run(self, seed: int, sample_frequency: int) -> Self:
        return replace(self, systems=tuple(system.for_run(seed, sample_frequency) for system in self.systems))

    def options(self, prefix: str = "") -> Iterator[Option]:
        for name, system in self.by_name().items():
            yield from system.options(prefix + (name and f"{name}."))

    def by_name(self) -> dict[str, SystemSettings]:
        return dict(zip(self.names or ("",), self.systems, strict=True))

    @property
    def is_calibrated(self) -> bool:
        """Whether any expert is."""
        return any(system.shared.calibration.speakers for system in self.systems)

    def takes_conf(self, kind: str) -> bool:
        """Whether any front end takes an `mfcc` or an `nrd` conf."""
        return any(kind in part.features.conf_options for system in self.systems for part in system.parts)

    def feature_text(self, role: Role) -> dict[str, str]:
        return self._joined(lambda system: system.feature_text(role))

    def ubm_text(self) -> dict[str, str]:
        return self._joined(SystemSettings.ubm_text)

    def _joined(self, text_of: Callable[[SystemSettings], dict[str, str]]) -> dict[str, str]:
        return {
            (name and f"{name}.") + option: text
            for name, system in self.by_name().items()
            for option, text in text_of(system).items()
        }


@dataclass(frozen=True)
class BackgroundFeatureSettings(ExpertSettings):
    """The conf as one tool sees it. Only the options in `as_text` make that tool's output stale."""

    system_type: ClassVar[type[SystemSettings]] = FeatureSettings
    role: ClassVar[Role] = "background"

    def as_text(self) -> dict[str, str]:
        return self.feature_text(self.role)


class CalibrationFeatureSettings(BackgroundFeatureSettings):
    role = "calibration"


class TrialFeatureSettings(BackgroundFeatureSettings):
    role = "enrolment"  # which depends on all that tests do


class UbmTrainingSettings(ExpertSettings):
    def as_text(self) -> dict[str, str]:
        return self.ubm_text()


def _changes_to(name: str, confs: Iterable[str], assignments: Iterable[Assignment]) -> Iterator[Assignment]:
    for_others = {"experts", *confs} - {name}
    for given in assignments:
        if given.name.partition(".")[0] not in for_others:
            yield replace(given, name=given.name.removeprefix(f"{name}."))


def expert_confs(listing: Assignment) -> dict[str, Path]:
    """By name."""
    paths = [conf_path(replace(listing, text=text.strip())) for text in listing.text.split(",")]
    confs = {path.stem: path for path in paths}
    if len(confs) < max(len(paths), 2):
        raise listing.error("--experts takes two confs or more, with different names and commas between")
    for name, path in confs.items():
        if not re.fullmatch(r"[a-z][a-z0-9]*", name) or name in {
            *vars(SharedSettings()),
            *vars(PartSettings()),
        }:
            raise listing.error(
                f"rename {path.name}: an expert's name is a lower-case word that is no option"
            )
    return confs
