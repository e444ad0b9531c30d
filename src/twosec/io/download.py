"""Fetching and unpacking a corpus."""

import sys
from pathlib import Path

from twosec.errors import UserError


def download(url: str, checksum: str, folder: Path | str) -> None:
    """Unpack the .zip or .tar.gz at `url` into `folder`. `checksum` is as in `md5:34c0...`."""
    import pooch

    folder = Path(folder)
    pooch.get_logger().setLevel("WARNING")
    name = url.rpartition("/")[2]
    unpack = (pooch.Unzip if name.endswith(".zip") else pooch.Untar)(extract_dir=".")
    try:
        pooch.retrieve(url, checksum, name, folder, processor=unpack, progressbar=sys.stderr.isatty())
    except ValueError as error:
        raise UserError(f"{url} is not the expected file: {error}") from None
    except OSError as error:
        raise UserError(
            f"can't download {url} ({error}); fetch it yourself, and give --corpus its folder"
        ) from None
    (folder / name).unlink()
