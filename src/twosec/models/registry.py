"""Choices that are the modules of a package, so that adding one means adding a file."""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from twosec.errors import UserError


def choices_in(package: ModuleType) -> list[str]:
    modules = (module.name for module in pkgutil.iter_modules(package.__path__))
    return [name.replace("_", "-") for name in modules if name != "base"]


def chosen_class(package: ModuleType, base: type, option: str, name: str) -> Any:
    """The subclass of `base` that the module called `name` defines."""
    if name not in (names := choices_in(package)):
        raise UserError(f"--{option} is one of {', '.join(names)}, not {name!r}")
    module = importlib.import_module(f"{package.__name__}.{name.replace('-', '_')}")
    defined = (item for item in vars(module).values() if getattr(item, "__module__", "") == module.__name__)
    return next(item for item in defined if isinstance(item, type) and issubclass(item, base))
