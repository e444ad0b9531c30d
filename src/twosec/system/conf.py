"""What a conf in conf/systems/ says: a system's parts, and what they share.

A part is a front end and a back end. With `--parts=a,b`, a part's option applies to
every part, or with a prefix, as in `--a.model.relevance=4`, to one.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from twosec.errors import UserError
from twosec.evaluation.normalisation import NormalisationSettings
from twosec.features.augment.degradation import DegradationSettings
from twosec.io.conf import Assignment, apply_assignments
from twosec.models.backends.base import find_backend
from twosec.settings import Option, Settings, option
from twosec.system.front_ends.base import FrontEnd, find_front_end
from twosec.system.front_ends.cepstra import Cepstra


@dataclass(frozen=True)
class AugmentSettings(DegradationSettings):
    cut_seconds: float = option(2.0, "background speech is cut to about this; 0 leaves it whole", minimum=0)
    copies: int = option(0, "degraded copies of each cut, each with a draw of its own", minimum=0)
    originals: bool = option(True, "train on the undegraded cuts too")
    speaker_speeds: tuple[float, ...] = option(
        (), "the background at each of these speeds counts as new speakers", minimum=0.5, maximum=2
    )
    enroll_copies: int = option(0, "degraded copies of enrolment speech, cut in the same way", minimum=0)

    def check(self) -> None:
        super().check()
        if "recorded" in self.noise:
            raise UserError("--noise=recorded is not for training: a system makes its own noise")
        if not (self.originals or self.copies):
            raise UserError("--originals=false leaves nothing to train on; raise --copies")
        if len({1.0, *self.speaker_speeds}) <= len(self.speaker_speeds):
            raise UserError("--speaker-speeds must differ from 1 and from each other")


@dataclass(frozen=True)
class CalibrationSettings(Settings):
    speakers: int = option(40, "most background speakers held out for it; 0 leaves scores raw", minimum=0)
    test_seconds: tuple[float, ...] = option(
        (2.0,), "lengths of its tests; with several, it learns how length matters; 0 is whole", minimum=0
    )
    degrade: bool = option(False, "degrade its tests as the training copies are")
    fusion: str = option(
        "given", "the parts' weights: each one's --weight, or learnt", choices=("given", "fitted")
    )
    least_ratio: float = option(
        0.0, "share of a speaker's tests that resemble no more than a stranger's", minimum=0, maximum=0.5
    )
    retrain: bool = option(True, "afterwards, train again with the held-out speakers too")

    def check(self) -> None:
        if not self.test_seconds or (0 in self.test_seconds and len(self.test_seconds) > 1):
            raise UserError("--test-seconds takes one length or more, or 0 alone")


@dataclass(frozen=True)
class PartSettings(Settings):
    front_end: str = option("cepstra", "a module of twosec.system.front_ends")
    features: FrontEnd = field(default_factory=Cepstra)
    backend: str = option("gmm-ubm", "a module of twosec.models.backends")
    model: Settings = field(default_factory=Settings)
    weight: float = option(1.0, "of this part's scores among the parts'", minimum=1e-3)


@dataclass(frozen=True)
class SharedSettings(Settings):
    sample_frequency: int = option(16000, "audio is resampled to this, Hz", minimum=4000, maximum=96000)
    max_pause: float = option(0.0, "longer pauses are shortened to this, s; 0 leaves them", minimum=0)
    parts: tuple[str, ...] = option((), "names of the parts, if there are several")
    augment: AugmentSettings = field(default_factory=AugmentSettings)
    norm: NormalisationSettings = field(default_factory=NormalisationSettings)
    calibration: CalibrationSettings = field(default_factory=CalibrationSettings)
    precision: str = option(
        "float32",
        "of the large arrays in the saved system; compact is int8 with a coarse cohort, for supervectors",
        choices=("float32", "int8", "compact"),
    )
    seed: int = option(0, "fixes every random choice")

    def check(self) -> None:
        if self.norm.joint and self.calibration.fusion == "fitted":
            raise UserError("--calibration.fusion=fitted needs the parts apart; set --norm.joint=false")
        taken = {*vars(self), *vars(PartSettings())}
        for name in self.parts:
            if not re.fullmatch(r"[a-z][a-z0-9]*", name) or name in taken or self.parts.count(name) > 1:
                raise UserError(f"--parts takes distinct lower-case words that aren't options, not {name!r}")


@dataclass(frozen=True)
class SystemSettings(Settings):
    shared: SharedSettings = field(default_factory=SharedSettings)
    parts: tuple[PartSettings, ...] = ()

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Self:
        """As `twosec.io.conf.load_settings` reads a conf."""
        settings = cls._parse(list(assignments))
        return replace(
            settings, parts=tuple(replace(one, features=one.features.pinned()) for one in settings.parts)
        )

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        return cls._parse([Assignment(name, text) for name, text in texts.items()])

    @classmethod
    def _parse(cls, assignments: Sequence[Assignment]) -> Self:
        names = apply_assignments(SharedSettings(), (one for one in assignments if one.name == "parts")).parts
        of_parts = {*names, "front-end", "features", "backend", "model", "weight"}
        shared = apply_assignments(
            SharedSettings(), (one for one in assignments if _head(one) not in of_parts)
        )
        parts = []
        for name in names or ("",):
            wanted = of_parts - set(names) | {name}
            own = [
                replace(one, name=one.name.removeprefix(f"{name}."))
                for one in assignments
                if _head(one) in wanted
            ]
            parts.append(_parse_part(own, shared.sample_frequency))
        return cls(shared, tuple(parts))

    def with_text(self, texts: Mapping[str, str]) -> Self:
        return self.from_text({**self.as_text(), **texts})

    def for_run(self, seed: int, sample_frequency: int) -> "SystemSettings":
        """With what a recipe sets for all its systems. A 0 leaves the conf's value."""
        if not self.parts:
            raise UserError("give --system a conf, such as conf/systems/best.conf")
        given = {"seed": seed, "sample-frequency": sample_frequency}
        return SystemSettings(self.shared, self.parts).with_text(
            {name: str(n) for name, n in given.items() if n}
        )

    def options(self, prefix: str = "") -> Iterator[Option]:
        yield from self.shared.options(prefix)
        for name, part in zip(self.shared.parts or ("",), self.parts, strict=False):
            own = f"{prefix}{name}." if name else prefix
            yield from (one for one in part.options(own) if one.name != f"{own}features.sample-frequency")

    @property
    def front_ends(self) -> list[FrontEnd]:
        """Parts with the same features share them."""
        return list(dict.fromkeys(part.features for part in self.parts))

    def feature_text(self) -> dict[str, str]:
        """The options that the training features depend on."""
        shaping = re.compile(
            r"sample-frequency|max-pause|seed|augment\.(?!enroll).*|(\w+\.)?(front-end|features\..*)"
        )
        return {name: text for name, text in self.as_text().items() if shaping.fullmatch(name)}


def _head(assignment: Assignment) -> str:
    return assignment.name.partition(".")[0]


def _parse_part(assignments: Sequence[Assignment], rate: int) -> PartSettings:
    """The front end and back end are chosen first, as they decide which other options there are."""
    last, part = {one.name: one for one in assignments}, PartSettings()
    front_end, backend = (
        last.get(name, Assignment(name, part.as_text()[name])) for name in ("front-end", "backend")
    )
    try:
        features = find_front_end(front_end.text.lower())()
    except UserError as error:
        raise front_end.error(error) from None
    try:
        model = find_backend(backend.text.lower()).default_settings()
    except UserError as error:
        raise backend.error(error) from None
    if wrong := last.get("features.sample-frequency"):
        raise wrong.error("the parts share one rate; set it with --sample-frequency")
    if "sample-frequency" in features.as_text():
        features = features.with_values({"sample-frequency": float(rate)})
    part = PartSettings(front_end.text.lower(), features, backend.text.lower(), model)
    return apply_assignments(part, (one for one in assignments if one.name not in ("front-end", "backend")))
