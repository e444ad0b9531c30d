"""Several feature archives of one data directory, read or written as one."""

from collections.abc import Iterable, Iterator, Sequence

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.joining import join_features
from twosec.io.archive import Archive
from twosec.io.output import OutputDir
from twosec.pipeline.features import publish_archive, write_part


def joined_matrices(
    archives: Sequence[Archive], keys: Iterable[str], skipped: dict[str, str], keep_unvoiced: bool = False
) -> Iterator[tuple[str, Floats]]:
    """Each utterance's features side by side. Those that have none go into `skipped` with the reason."""
    for key in keys:
        if lacking := [archive for archive in archives if key not in archive]:
            skipped[key] = lacking[0].skipped.get(key, f"it is not in {lacking[0].index}")
            continue
        try:
            yield key, join_features([archive[key] for archive in archives], not keep_unvoiced)
        except UnusableAudio as error:
            skipped[key] = str(error)
        except UserError as error:
            raise UserError(
                f"{key} in {', '.join(str(archive.index) for archive in archives)}: {error}"
            ) from None


def paste_archives(archives: Sequence[Archive], out: OutputDir, keep_unvoiced: bool) -> str:
    """Write the joined archive, and return the summary line."""
    keys = sorted({key for archive in archives for key in (*archive, *archive.skipped)})
    skipped: dict[str, str] = {}
    matrices = joined_matrices(archives, keys, skipped, keep_unvoiced)
    return publish_archive([write_part(out.path, matrices, skipped)], out)
