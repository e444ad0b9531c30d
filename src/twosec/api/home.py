"""The user's data folder, where `twosec setup` keeps the default model."""

import os
from pathlib import Path

from twosec.io.folders import home


def default_link() -> Path:
    """A link to the default model's folder, so that one rename puts another in its place."""
    return home() / "model"


def default_model_folder() -> Path | None:
    """None until `twosec setup` has made one."""
    return default_link().resolve() if os.path.lexists(default_link()) else None


def is_first_time(event: str) -> bool:
    """True once, and always where the folder can't be written."""
    mark = home() / f".{event}"
    try:
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch(exist_ok=False)
    except OSError:
        return not os.path.lexists(mark)
    return True


if __name__ == "__main__":  # for recipes
    print(default_model_folder() or "")
