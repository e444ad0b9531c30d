"""A conf with `--experts=a,b`: several whole systems, each trained for its own kind of recording.

An option applies to every expert, or with a prefix, as in `--a.augment.snr=0,15`, to one. A conf without
`--experts` is the case of one expert with no name.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from twosec.errors import UserError
from twosec.io.conf import Assignment, apply_assignments
from twosec.settings import Option, Settings, option
from twosec.system.design import PartSettings, SharedSettings, SystemSettings


@dataclass(frozen=True)
class _Names(Settings):
    experts: tuple[str, ...] = option((), "names of the experts, if there are several")

    def check(self) -> None:
        taken = {*vars(SharedSettings()), *vars(PartSettings()), "experts"}
        for name in self.experts:
            if not re.fullmatch(r"[a-z][a-z0-9]*", name) or name in taken or self.experts.count(name) > 1:
                raise UserError(
                    f"--experts takes distinct lower-case words that aren't options, not {name!r}"
                )
        if len(self.experts) == 1:
            raise UserError("--experts takes two names or more")


@dataclass(frozen=True)
class ExpertSettings(Settings):
    names: tuple[str, ...] = ()
    systems: tuple[SystemSettings, ...] = (SystemSettings(),)

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Self:
        """As `twosec.io.conf.load_settings` reads a conf."""
        given = list(assignments)
        names = apply_assignments(_Names(), (one for one in given if one.name == "experts")).experts
        systems = []
        for name in names or ("",):
            foreign = {"experts", *names} - {name}
            own = (one for one in given if one.name.partition(".")[0] not in foreign)
            systems.append(
                SystemSettings.from_assignments(
                    replace(one, name=one.name.removeprefix(f"{name}.")) for one in own
                )
            )
        return cls(names, tuple(systems))

    def check(self) -> None:
        if len({(one.shared.sample_frequency, one.shared.max_pause) for one in self.systems}) > 1:
            raise UserError("experts hear the same audio: give --sample-frequency and --max-pause no prefix")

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
