"""A conf with `--experts=a.conf,b.conf`: several whole systems, each trained for its own kind of recording.

Its other options change every expert, or with a prefix, as in `--a.augment.snr=0,15`, one. A conf without
`--experts` is the case of one expert with no name.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from twosec.errors import UserError
from twosec.io.conf import Assignment, read_conf
from twosec.settings import Option, Settings
from twosec.system.conf import PartSettings, SharedSettings, SystemSettings


@dataclass(frozen=True)
class ExpertSettings(Settings):
    names: tuple[str, ...] = ()
    systems: tuple[SystemSettings, ...] = (SystemSettings(),)

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Self:
        """As `twosec.io.conf.load_settings` reads a conf."""
        given = list(assignments)
        if not (listings := [one for one in given if one.name == "experts"]):
            return cls((), (SystemSettings.from_assignments(given),))
        confs, systems = _expert_confs(listings[-1]), []
        for name, path in confs.items():
            foreign = {"experts", *confs} - {name}
            changes = (
                replace(one, name=one.name.removeprefix(f"{name}."))
                for one in given
                if one.name.partition(".")[0] not in foreign
            )
            systems.append(SystemSettings.from_assignments([*read_conf(path), *changes]))
        return cls(tuple(confs), tuple(systems))

    def check(self) -> None:
        if len({(one.shared.sample_frequency, one.shared.max_pause) for one in self.systems}) > 1:
            raise UserError("experts hear the same audio: give them one --sample-frequency and --max-pause")

    def for_run(self, seed: int, sample_frequency: int) -> "ExpertSettings":
        return ExpertSettings(self.names, tuple(one.for_run(seed, sample_frequency) for one in self.systems))

    def options(self, prefix: str = "") -> Iterator[Option]:
        for name, system in self.by_name().items():
            yield from system.options(prefix + (name and f"{name}."))

    def by_name(self) -> dict[str, SystemSettings]:
        return dict(zip(self.names or ("",), self.systems, strict=True))


@dataclass(frozen=True)
class ExpertFeatureSettings(ExpertSettings):
    """The same conf, as the features see it: a change to a back end doesn't make them stale."""

    def as_text(self) -> dict[str, str]:
        return {
            (name and f"{name}.") + key: text
            for name, system in self.by_name().items()
            for key, text in system.feature_text().items()
        }


def _expert_confs(listing: Assignment) -> dict[str, Path]:
    """By name. As with `--config`, paths start from the conf that lists them."""
    folder = listing.line.path.resolve().parent if listing.line else Path()
    paths = [folder / text.strip() for text in listing.text.split(",")]
    confs = {path.stem: path for path in paths}
    if len(confs) < max(len(paths), 2):
        raise listing.error("--experts takes two confs or more, with different names and commas between")
    for name, path in confs.items():
        if not path.is_file():
            raise listing.error(f"there is no conf {path}")
        if not re.fullmatch(r"[a-z][a-z0-9]*", name) or name in {
            *vars(SharedSettings()),
            *vars(PartSettings()),
        }:
            raise listing.error(
                f"rename {path.name}: an expert's name is a lower-case word that is no option"
            )
    return confs
