"""What a conf in conf/systems/ says: a system's parts, and what they share.

A part is a front end and a back end. With `--parts=a,b`, a part's option applies to
every part, or with a prefix, as in `--a.model.relevance=4`, to one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, Self, TypeVar

from twosec.errors import UserError
from twosec.evaluation.normalisation import NormalisationSettings
from twosec.features.augment.degradation import DegradationSettings
from twosec.io.conf import Assignment, apply_assignments
from twosec.models.backends.base import UbmBackend, find_backend
from twosec.settings import Option, Settings, option
from twosec.system.feature_confs import SWAPS, expand_feature_confs
from twosec.system.front_ends.base import FrontEnd, find_front_end
from twosec.system.front_ends.cepstra import Cepstra

T = TypeVar("T")

Role = Literal["background", "calibration", "enrolment", "test"]
"""What a set's features are for."""

BACKEND_OPTIONS = ("backend", "model")
HELD_OUT_OPTIONS = ("calibration.speakers", "calibration.folds", "calibration.retrain")
PART_OPTIONS = ("front-end", "features", "weight", "with-copies", *BACKEND_OPTIONS, *SWAPS)


@dataclass(frozen=True)
class AugmentSettings(DegradationSettings):
    cut_seconds: float = option(2.0, "background speech is cut to about this; 0 leaves it whole", minimum=0)
    copies: int = option(0, "degraded copies of each cut, each with new random draws", minimum=0)
    any_condition: bool = option(
        False, "each copy is in a condition drawn from all that twosec simulates, not by the options above"
    )
    harsh_copies: int = option(
        0, "further copies through a vocoder, a hall or the like, for --norm.sessions alone", minimum=0
    )
    originals: bool = option(True, "train on the undegraded cuts too")
    speaker_speeds: tuple[float, ...] = option(
        (), "the background at each of these speeds counts as new speakers", minimum=0.5, maximum=2
    )
    enroll_copies: int = option(0, "degraded copies of enrolment speech, cut in the same way", minimum=0)

    @property
    def has_babble(self) -> bool:
        return self.any_condition or "babble" in self.noise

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
    folds: int = option(
        1, "with several, each holds out other speakers; it suits a quick back end", minimum=1
    )
    conditions: int = option(
        32,
        "simulated conditions that its speakers share; 0 takes them as recorded",
        minimum=0,
        maximum=10_000,
    )
    clean_only: bool = option(
        True, "the system is for speech like its background's; on any other, its ratios fade to 1"
    )
    shared_text: bool = option(False, "lower the score of two sides that say the same words")
    test_seconds: tuple[float, ...] = option(
        (1.0, 2.0, 4.0, 10.0), "lengths of its tests; 0 is whole and as recorded", minimum=0
    )
    degrade: bool = option(False, "where no condition is simulated, degrade tests as training copies")
    fusion: str = option(
        "given", "the parts' weights: each one's --weight, or learnt", choices=("given", "fitted")
    )
    least_ratio: float = option(0.0, "floor on the likelihood ratio", minimum=0, maximum=0.5)
    retrain: bool = option(True, "afterwards, train again with the held-out speakers too")

    def check(self) -> None:
        if not self.test_seconds or (0 in self.test_seconds and len(self.test_seconds) > 1):
            raise UserError("--test-seconds takes one length or more, or 0 alone")
        if self.folds > 1 and not self.retrain:
            raise UserError("--folds above 1 needs --retrain=true")

    @property
    def simulates(self) -> bool:
        return self.speakers > 0 and self.conditions > 0 and self.test_seconds != (0,)


@dataclass(frozen=True)
class PartSettings(Settings):
    front_end: str = option("cepstra", "a module of twosec.system.front_ends")
    features: FrontEnd = field(default_factory=Cepstra)
    backend: str = option("gmm-ubm", "a module of twosec.models.backends")
    model: Settings = field(default_factory=Settings)
    with_copies: bool = option(True, "its models include the degraded copies of enrolment speech")
    weight: float = option(1.0, "of this part's scores among the parts'", minimum=1e-3)


@dataclass(frozen=True)
class SharedSettings(Settings):
    sample_frequency: int = option(16000, "audio is resampled to this, Hz", minimum=4000, maximum=96000)
    max_pause: float = option(0.0, "longer pauses are shortened to this, s; 0 leaves them", minimum=0)
    narrowband: bool = option(
        False, "take audio from 8 kHz up, and remove all above 4 kHz from speech that ends there"
    )
    call_share: float = option(0.45, "telephone calls among the simulated conditions", minimum=0, maximum=1)
    parts: tuple[str, ...] = option((), "names of the parts, if there are several")
    mode: str = option(
        "forward",
        "in reverse, the test is enrolled and the enrolment speech scored against it; fused takes both",
        choices=("forward", "reverse", "fused"),
    )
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
        if self.norm.sessions and self.mode == "reverse":
            raise UserError("--norm.sessions needs --mode=forward or fused")
        taken = {*vars(self), *vars(PartSettings())}
        for name in self.parts:
            if not re.fullmatch(r"[a-z][a-z0-9]*", name) or name in taken or self.parts.count(name) > 1:
                raise UserError(f"--parts takes distinct lower-case words that aren't options, not {name!r}")


@dataclass(frozen=True)
class SystemSettings(Settings):
    shared: SharedSettings = field(default_factory=SharedSettings)
    parts: tuple[PartSettings, ...] = ()

    has_backends: ClassVar[bool] = True

    @classmethod
    def from_assignments(cls, assignments: Iterable[Assignment]) -> Self:
        """As `twosec.io.conf.load_settings` reads a conf."""
        settings = cls._parse(list(assignments))
        return replace(
            settings, parts=tuple(replace(part, features=part.features.pinned()) for part in settings.parts)
        )

    @classmethod
    def from_text(cls, texts: Mapping[str, str]) -> Self:
        return cls._parse([Assignment(name, text) for name, text in texts.items()])

    @classmethod
    def _parse(cls, assignments: Sequence[Assignment]) -> Self:
        listings = (given for given in assignments if given.name == "parts")
        names = apply_assignments(SharedSettings(), listings).parts
        by_part, rates = [], []
        for name in names or ("",):
            of_part = [
                replace(given, name=given.name.removeprefix(f"{name}."))
                for given in assignments
                if _head(given) in (name, *PART_OPTIONS)
            ]
            of_part, conf_rates = expand_feature_confs(of_part, _chosen(of_part, "front-end", find_front_end))
            by_part.append(
                [given for given in of_part if cls.has_backends or _head(given) not in BACKEND_OPTIONS]
            )
            rates += conf_rates
        of_system = [given for given in assignments if _head(given) not in (*names, *PART_OPTIONS)]
        # A feature conf's rate holds unless the system names one.
        shared = apply_assignments(SharedSettings(), rates + of_system)
        return cls(shared, tuple(cls._parse_part(of_part, shared.sample_frequency) for of_part in by_part))

    @classmethod
    def _parse_part(cls, assignments: Sequence[Assignment], rate: int) -> PartSettings:
        """The front end and back end are chosen first, as they decide which other options there are."""
        features = _chosen(assignments, "front-end", find_front_end)()
        model = (
            _chosen(assignments, "backend", find_backend).default_settings()
            if cls.has_backends
            else Settings()
        )
        for given in assignments:
            if given.name == "features.sample-frequency":
                raise given.error("the parts share one rate; set it with --sample-frequency")
        if "sample-frequency" in features.as_text():
            features = features.with_values({"sample-frequency": float(rate)})
        part = apply_assignments(PartSettings(features=features, model=model), assignments)
        return replace(part, front_end=part.front_end.lower(), backend=part.backend.lower())

    def with_text(self, texts: Mapping[str, str]) -> Self:
        return self.from_text({**self.as_text(), **texts})

    def for_run(self, seed: int, sample_frequency: int) -> Self:
        """With what a recipe sets for all its systems. A 0 leaves the conf's value."""
        if not self.parts:
            raise UserError("give --system a conf, such as conf/systems/best.conf")
        given = {"seed": seed, "sample-frequency": sample_frequency}
        return self.with_text({name: str(value) for name, value in given.items() if value})

    def options(self, prefix: str = "") -> Iterator[Option]:
        yield from self.shared.options(prefix)
        for name, part in zip(self.shared.parts or ("",), self.parts, strict=False):
            part_prefix = f"{prefix}{name}." if name else prefix
            rate = f"{part_prefix}features.sample-frequency"
            yield from (known for known in part.options(part_prefix) if known.name != rate)

    @property
    def front_ends(self) -> list[FrontEnd]:
        """Parts with the same features share them."""
        return list(dict.fromkeys(part.features for part in self.parts))

    def feature_text(self, role: Role) -> dict[str, str]:
        """The options that the features of such a set depend on."""
        patterns = [r"sample-frequency|max-pause|narrowband|(\w+\.)?(front-end|features\..*)"]
        calibration, copies_enrolment = self.shared.calibration, self.shared.augment.enroll_copies > 0
        if role == "background":
            draws_conditions = bool(self.shared.augment.any_condition or self.shared.augment.harsh_copies)
            patterns.append(r"seed|augment\.(?!enroll).*" + "|call-share" * draws_conditions)
        else:  # only a calibration over conditions needs each recording's traits
            patterns.append(r"calibration\.(speakers|conditions|test-seconds)")
        if role == "calibration":
            patterns.append(r"seed|call-share|calibration\.(folds|degrade)")
        if (role in ("enrolment", "calibration") and copies_enrolment) or (
            role == "calibration" and calibration.degrade
        ):
            patterns.append(r"seed|augment\.(?!harsh).*")
        return {name: text for name, text in self.as_text().items() if re.fullmatch("|".join(patterns), name)}

    def ubm_text(self) -> dict[str, str]:
        """The options that its UBMs depend on; none if it has no UBM."""
        texts: dict[str, str] = {}
        for number, part in enumerate(self.parts, 1):
            if issubclass(backend := find_backend(part.backend), UbmBackend):
                ubm = backend.ubm_settings(part.model)
                texts |= {known.name: known.text for known in ubm.options(f"ubm{number}.")}
        held_out = {name: self.as_text()[name] for name in HELD_OUT_OPTIONS}
        return texts and self.feature_text("background") | held_out | texts


@dataclass(frozen=True)
class FeatureSettings(SystemSettings):
    """The same conf without its back ends, which are then not even imported."""

    has_backends: ClassVar[bool] = False


def _head(assignment: Assignment) -> str:
    return assignment.name.partition(".")[0]


def _chosen(assignments: Sequence[Assignment], name: str, find: Callable[[str], T]) -> T:
    """The front end or back end that the last assignment of this name chooses."""
    default = Assignment(name, PartSettings().as_text()[name])
    choice = [default, *(given for given in assignments if given.name == name)][-1]
    try:
        return find(choice.text.lower())
    except UserError as error:
        raise choice.error(error) from None
