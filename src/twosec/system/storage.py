"""Trained dataclasses as named arrays, and back. Types come from the code, never from the file."""

import dataclasses
import typing
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twosec.settings import Settings

Arrays = dict[str, NDArray[Any]]

# Smaller arrays, such as a mixture's variances, are the ones that need their precision, and cost little.
LEAST_ROUNDED_SIZE = 30_000
# In deviations of a row. The errors are 5 % of its variance, and average out in a dot product.
COARSE_STEP = 0.8
_STEP = ".step"


def flatten(item: Any, prefix: str) -> Arrays:
    """Settings are left out, as the conf holds them."""
    if item is None or isinstance(item, Settings):
        return {}
    if not dataclasses.is_dataclass(item):
        return {prefix: np.asarray(item)}
    inner = (
        flatten(getattr(item, field.name), f"{prefix}.{_saved_name(field)}")
        for field in dataclasses.fields(item)
    )
    return {name: array for arrays in inner for name, array in arrays.items()}


def rebuild(kind: Any, arrays: Mapping[str, NDArray[Any]], prefix: str, **given: Any) -> Any:
    """The reverse of `flatten`. Fields that are `given` are not looked for."""
    if type(None) in typing.get_args(kind):
        present = any(name.startswith(f"{prefix}.") for name in arrays)
        return rebuild(typing.get_args(kind)[0], arrays, prefix) if present else None
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind)):
        return kind(arrays[prefix]) if kind in (int, float) else arrays[prefix]
    kinds = typing.get_type_hints(kind)
    saved = {field.name: _saved_name(field) for field in dataclasses.fields(kind) if field.name not in given}
    return kind(**given, **{name: rebuild(kinds[name], arrays, f"{prefix}.{saved[name]}") for name in saved})


def _saved_name(field: "dataclasses.Field[Any]") -> str:
    """A field that is renamed keeps its name in files, as `saved_as` in its metadata."""
    return str(field.metadata.get("saved_as", field.name))


def prefixed(arrays: Arrays, prefix: str) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def under(arrays: Arrays, prefix: str) -> Arrays:
    """The reverse of `prefixed`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def to_int8(arrays: Arrays, coarse: Collection[str] = ()) -> Arrays:
    """Each large array as bytes, with a step for each row along its last axis.

    The `coarse` ones take so few values that they deflate to under three bits each.
    """
    rounded = dict(arrays)
    for name, array in arrays.items():
        if array.size >= LEAST_ROUNDED_SIZE and array.ndim > 1:
            steps = np.maximum(np.abs(array).max(axis=-1, keepdims=True) / 127, 1e-30).astype(np.float32)
            if name in coarse:
                steps = np.maximum(steps, COARSE_STEP * array.std(axis=-1, keepdims=True, dtype=np.float32))
            rounded |= {name: np.rint(array / steps).astype(np.int8), name + _STEP: steps}
    return rounded


def from_int8(arrays: Arrays) -> Arrays:
    return {
        name: array * arrays[name + _STEP] if name + _STEP in arrays else array
        for name, array in arrays.items()
    }
