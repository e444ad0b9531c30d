"""What passes between a tool and its jobs, as JSON with .npy files beside it. Nothing is pickled.

A message holds numbers, text, paths, arrays, lists, tuples, dicts, and the dataclasses, named tuples,
classes and module-level functions of twosec or of a recipe's local/ folder.
"""

import dataclasses
import functools
import importlib
import json
import secrets
import sys
from pathlib import Path
from typing import Any

import numpy as np

from twosec.io.output.sources import is_editable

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
    """`module:name`, and for the user's code also `:folder`, from which a job can import that module."""
    module, name = getattr(item, "__module__", ""), getattr(item, "__qualname__", "<")
    if "<" in name or not (module.startswith("twosec.") or is_editable(_file_of(module))):
        raise TypeError(f"a job can't be sent {item!r}: it is not a module-level name of twosec or a recipe")
    return f"{module}:{name}" if module.startswith("twosec.") else _local_name(module, name)


@functools.cache
def _local_name(module: str, name: str) -> str:
    file = Path(_file_of(module))
    if module == "__main__":  # imported under its file's name, a tool doesn't run
        return f"{file.resolve().stem}:{name}:{file.resolve().parent}"
    return f"{module}:{name}:{file.absolute().parents[module.count('.') + (file.stem == '__init__')]}"


@functools.cache
def _find(full_name: str) -> Any:
    module, name, *folders = full_name.split(":", 2)
    for folder in folders:
        if Path(folder, f"{module}.py") == Path(_file_of("__main__")).resolve():
            module = "__main__"
        elif folder not in sys.path:
            sys.path.insert(0, folder)
    imported = importlib.import_module(module)
    if not (module.startswith("twosec.") or is_editable(_file_of(module))):
        raise TypeError(f"{full_name} is not part of twosec or a recipe")
    return functools.reduce(getattr, name.split("."), imported)


def _file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""
