"""Frozen settings objects, whose fields are also the options of tools and conf files.

    @dataclass(frozen=True)
    class PitchSettings(Settings):
        min_f0: float = option(60.0, "lowest pitch, Hz", minimum=1)

A field is a bool, int, float, str, a tuple of one of those, or another Settings. Options of a nested
Settings carry its field's name as a prefix, as in Kaldi: `--ubm.num-gauss=256`.
"""

import dataclasses
import functools
import math
import typing
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from twosec.errors import UserError, suggestion

T = TypeVar("T")


def option(
    default: T,
    help: str,
    *,
    choices: Sequence[object] = (),
    minimum: float = -math.inf,
    maximum: float = math.inf,
) -> T:
    """A settings field. `choices` and the inclusive limits apply to each item of a tuple."""
    metadata = {"help": help, "choices": tuple(choices), "minimum": minimum, "maximum": maximum}
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Option:
    """One field as users meet it."""

    name: str
    kind: Any
    value: Any
    help: str
    choices: tuple[object, ...]

    @property
    def text(self) -> str:
        return format_value(self.value)

    def parse(self, text: str) -> Any:
        """The value that a user means by `text`."""
        if typing.get_origin(self.kind) is tuple:
            kind = typing.get_args(self.kind)[0]
            return tuple(self._parse_item(kind, item) for item in text.replace(",", " ").split())
        return self._parse_item(self.kind, text)

    def _parse_item(self, kind: type, text: str) -> Any:
        if kind is str:
            return text.lower() if text.lower() in self.choices else text
        try:
            return _BOOLEANS[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            raise UserError(f"--{self.name} takes {_EXPECTED[kind]}, not {text!r}") from None


# Kaldi's spellings; a bare `--name` is true.
_BOOLEANS = {"true": True, "t": True, "1": True, "": True, "false": False, "f": False, "0": False}
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number such as 0.5"}


@dataclass(frozen=True)
class Settings:
    """Base of all settings. Override `check` for rules that span several fields."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            for item in value if isinstance(value, tuple) else (value,):
                _check_limits(field, item)
        self.check()

    def check(self) -> None:
        """Raise UserError if the fields contradict each other."""

    def options(self, prefix: str = "") -> Iterator[Option]:
        """Every option with its present value, nested ones included."""
        kinds = _field_types(type(self))  # type: ignore[arg-type]  # a class is hashable
        for field in dataclasses.fields(self):
            name, value = prefix + field.name.replace("_", "-"), getattr(self, field.name)
            if isinstance(value, Settings):
                yield from value.options(f"{name}.")
            else:
                about = field.metadata
                yield Option(name, kinds[field.name], value, about.get("help", ""), about.get("choices", ()))

    def as_text(self) -> dict[str, str]:
        """Option names and values as a conf spells them. `with_text` reverses it."""
        return {option.name: option.text for option in self.options()}

    def with_text(self, texts: Mapping[str, str]) -> Self:
        """A copy with these options changed."""
        known = {option.name: option for option in self.options()}
        return self.with_values({name: find_option(name, known).parse(text) for name, text in texts.items()})

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """A copy with these options, named as in a conf, set to values that are already parsed."""
        changes: dict[str, Any] = {}
        nested: dict[str, dict[str, Any]] = {}
        for name, value in values.items():
            field, _, inner = name.replace("-", "_").partition(".")
            if inner:
                nested.setdefault(field, {})[inner] = value
            else:
                changes[field] = value
        changes |= {field: getattr(self, field).with_values(inner) for field, inner in nested.items()}
        return dataclasses.replace(self, **changes)


def find_option(name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise UserError(f"unknown option --{name}" + suggestion(f"--{name}", (f"--{n}" for n in known)))
    return known[name]


def format_value(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(format_value, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


@functools.cache
def _field_types(cls: type) -> dict[str, Any]:
    return typing.get_type_hints(cls)


def _check_limits(field: "dataclasses.Field[Any]", value: object) -> None:
    name, about = "--" + field.name.replace("_", "-"), field.metadata
    if about.get("choices") and value not in about["choices"]:
        raise UserError(f"{name} is one of {', '.join(map(str, about['choices']))}, not {value!r}")
    if isinstance(value, int | float):
        if math.isnan(value):
            raise UserError(f"{name} takes a number, not {value}")
        if value < about.get("minimum", -math.inf):
            raise UserError(f"{name} is at least {about['minimum']:g}, not {format_value(value)}")
        if value > about.get("maximum", math.inf):
            raise UserError(f"{name} is at most {about['maximum']:g}, not {format_value(value)}")
