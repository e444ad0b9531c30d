"""What passes between a tool and its jobs, as JSON with .npy files beside it. Nothing is pickled.

A message holds numbers, text, paths, arrays, lists, tuples, dicts, and twosec's own dataclasses, named
tuples, classes and module-level functions.
"""

import dataclasses
import functools
import importlib
import json
import secrets
from pathlib import Path
from typing import Any

import numpy as np

# Larger arrays are mapped, so a reader pays only for what it touches.
MAX_LOADED_BYTES = 2**24


def write_message(path: Path, value: object) -> None:
    """The message appears at `path` only when it is whole."""
    prefix, count = f"{path.name}.{secrets.token_hex(4)}", 0

    def encode(item: Any) -> Any:
        nonlocal count
        if isinstance(item, np.generic):
            return item.item()
        if item is None or isinstance(item, bool | int | float | str):
            return item
        if isinstance(item, np.ndarray):
            name = f"{prefix}.{(count := count + 1)}.npy"
            np.save(path.with_name(name), item, allow_pickle=False)
            return {"array": name}
        if isinstance(item, Path):
            return {"path": str(item)}
        if isinstance(item, list):
            return [encode(part) for part in item]
        if isinstance(item, dict):
            return {"dict": [[encode(key), encode(part)] for key, part in item.items()]}
        if type(item) is tuple:
            return {"tuple": [encode(part) for part in item]}
        if type(item) is range:
            return {"range": [item.start, item.stop, item.step]}
        if isinstance(item, tuple):
            return {"call": _name_of(type(item)), "with": encode(item._asdict())}  # type: ignore[attr-defined]
        if dataclasses.is_dataclass(item) and not isinstance(item, type):
            fields = {
                field.name: getattr(item, field.name) for field in dataclasses.fields(item) if field.init
            }
            return {"call": _name_of(type(item)), "with": encode(fields)}
        return {"name": _name_of(item)}

    draft = path.with_name(prefix)
    draft.write_text(json.dumps(encode(value)))
    draft.replace(path)


def read_message(path: Path) -> Any:
    def decode(item: dict[str, Any]) -> Any:
        match item:
            case {"array": name}:
                file = path.with_name(name)
                return np.asarray(
                    np.load(file, mmap_mode="c" if file.stat().st_size > MAX_LOADED_BYTES else None)
                )
            case {"path": text}:
                return Path(text)
            case {"dict": pairs}:
                return dict(pairs)
            case {"tuple": parts}:
                return tuple(parts)
            case {"range": bounds}:
                return range(*bounds)
            case {"call": name, "with": fields}:
                return _find(name)(**fields)
        return _find(item["name"])

    return json.loads(path.read_text(), object_hook=decode)


def _name_of(item: Any) -> str:
    module, name = getattr(item, "__module__", ""), getattr(item, "__qualname__", "<")
    if not module.startswith("twosec.") or "<" in name:
        raise TypeError(f"a job can't be sent {item!r}: it is not a module-level name of twosec")
    return f"{module}:{name}"


@functools.cache
def _find(name: str) -> Any:
    module, _, qualified = name.partition(":")
    if not module.startswith("twosec."):
        raise TypeError(f"{name} is not part of twosec")
    return functools.reduce(getattr, qualified.split("."), importlib.import_module(module))
