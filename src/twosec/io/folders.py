"""Finding files: in a user's folder tree, and among those that ship with twosec."""

import os
from pathlib import Path

from twosec.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
HOME_VARIABLE = "TWOSEC_HOME"


def home() -> Path:
    """The user's data folder."""
    if given := os.environ.get(HOME_VARIABLE):
        return Path(given).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("twosec", appauthor=False)


def visible_files(folder: Path | str, unreadable: list[Path] | None = None) -> list[Path]:
    """Every file in and below `folder`, sorted. Links are followed once; hidden files are left out.

    Given `unreadable`, subfolders that can't be listed go there instead of being errors.
    """

    def on_error(error: OSError) -> None:
        if unreadable is None or Path(error.filename) == Path(folder):
            raise UserError(f"can't read {error.filename}: {error.strerror}")
        unreadable.append(Path(error.filename))

    if not Path(folder).is_dir():
        raise UserError(f"{folder} is not a folder")
    files: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        files += (Path(parent, name) for name in names if not is_hidden(name))
    return sorted(files)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def shipped(*parts: str) -> Path:
    """A path in conf/, egs/, steps/ or utils/: in the package if it is installed, else in the checkout."""
    return (PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parents[1]).joinpath(*parts)
