"""Finding files: in a user's folder tree, and among those that ship with twosec."""

import os
from pathlib import Path

from twosec.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]


def visible_files(folder: Path) -> list[Path]:
    """Every file in and below `folder`, sorted. Links are followed once; hidden files are left out."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder")
    files: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "__MACOSX")
        files += (Path(parent, name) for name in names if not name.startswith("."))
    return sorted(files)


def shipped(*parts: str) -> Path:
    """A path in conf/, egs/, steps/ or utils/: in the package if it is installed, else in the checkout."""
    return (PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parents[1]).joinpath(*parts)


def _refuse(error: OSError) -> None:
    raise UserError(f"can't read {error.filename}: {error.strerror}")
