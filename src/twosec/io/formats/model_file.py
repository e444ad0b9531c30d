"""Models on disk: .npz files that say what they hold, and in which format version. Nothing is pickled."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from twosec.errors import UserError


def save_arrays(
    target: Path | str | IO[bytes],
    kind: str,
    version: int,
    arrays: Mapping[str, ArrayLike],
    deflated: bool = False,
) -> None:
    """Text goes in as a string array. The same arrays always give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, array in {"kind": kind, "format_version": version, **arrays}.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            entry.compress_type = zipfile.ZIP_DEFLATED if deflated else zipfile.ZIP_STORED
            with archive.open(entry, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def load_arrays(
    path: Path | str, kind: str, version: int, content: IO[bytes] | None = None
) -> dict[str, NDArray[Any]]:
    """The arrays of a file of this kind, written in format `version` or an earlier one.

    Given the file's `content`, the path only names it in messages.
    """
    try:
        with content or Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = {name: archive[name] for name in archive.files}
    except OSError as error:
        raise UserError(f"can't read {path}: {error.strerror}") from None
    except (ValueError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error):
        raise UserError(f"{path} is not a twosec {kind} file, or is damaged") from None
    if str(arrays.pop("kind", "")) != kind or "format_version" not in arrays:
        raise UserError(f"{path} is not a twosec {kind} file")
    if (found := int(arrays.pop("format_version"))) > version:
        raise UserError(
            f"{path} has format version {found} and this twosec reads up to {version}; upgrade twosec"
        )
    return arrays
