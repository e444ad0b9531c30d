"""Fetching and unpacking a corpus."""

import hashlib
import http.client
import shutil
import sys
import tarfile
import urllib.error
import urllib.request
from collections.abc import Collection
from http import HTTPStatus
from pathlib import Path

from twosec.errors import UserError
from twosec.progress import progress_bar

BLOCK_BYTES = 2**16
TIMEOUT_SECONDS = 60


def download(url: str, checksum: str, folder: Path | str, members: Collection[str] | None = None) -> None:
    """Unpack the .zip or .tar.gz at `url` into `folder`; of a .tar.gz, only any given `members`.

    `checksum` is as in `md5:34c0...`. What an interrupted call has left in `folder` is not fetched again.
    """
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    archive = folder / f".{url.rpartition('/')[2]}"
    _fetch(url, archive)
    algorithm, _, expected = checksum.lower().rpartition(":")
    with archive.open("rb") as file:
        found = hashlib.file_digest(file, algorithm or "sha256").hexdigest()
    if found != expected:
        archive.unlink()
        raise UserError(f"{url} is not the expected file: its sum is {found}, not {expected}")
    if archive.suffix == ".zip":
        shutil.unpack_archive(archive, folder)
    else:
        with tarfile.open(archive) as tar:
            wanted = (member for member in tar if members is None or member.name in members)
            tar.extraction_filter = getattr(tarfile, "data_filter", None)  # new in Python 3.11.4
            tar.extractall(folder, wanted)
    archive.unlink()


def _fetch(url: str, path: Path) -> None:
    """Goes on for as long as each try brings more."""
    while True:
        before = _size(path)
        try:
            return _fetch_rest(url, path)
        except (OSError, ValueError, http.client.HTTPException) as error:
            if _size(path) <= before:
                remedy = "try again, or fetch it yourself and give --corpus its folder"
                raise UserError(f"can't download {url} ({error}); {remedy}") from None


def _fetch_rest(url: str, path: Path) -> None:
    request = urllib.request.Request(url, headers={"Range": f"bytes={_size(path)}-"} if _size(path) else {})
    try:
        response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
    except urllib.error.HTTPError as error:
        if error.code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # nothing is left to fetch
            return
        raise
    # A server that can't resume sends it all.
    with response, path.open("ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb") as file:
        total = file.tell() + int(response.headers.get("Content-Length", 0))
        shown = {"initial": file.tell(), "total": total, "unit": "B", "unit_scale": True}
        with progress_bar(url.rpartition("/")[2], disable=not sys.stderr.isatty(), **shown) as bar:
            while block := response.read(BLOCK_BYTES):
                bar.update(file.write(block))
        if file.tell() < total:
            raise ConnectionError("the connection was cut")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
