"""Checking a data directory against Kaldi's rules, and mending it."""

import itertools
import shutil
import tempfile
from pathlib import Path

from twosec.io.data.directory import DataDir, table_key
from twosec.io.datadir_reader import FORMS, read_data_dir
from twosec.io.tables import write_skipped
from twosec.io.text import read_lines


def kaldi_objections(folder: Path | str, data: DataDir) -> list[str]:
    """What Kaldi's tools would refuse in a directory that twosec can read."""
    folder = Path(folder)
    objections = [] if (folder / "spk2utt").exists() else ["there is no spk2utt"]
    for path in _tables(folder):
        keys = [line.text.split(maxsplit=1)[0] for line in read_lines(path)]
        content = path.read_bytes()
        if keys != sorted(keys):
            objections.append(f"{path.name} is not sorted")
        elif content.count(b"\n") != len(keys) or b"\r" in content or content.startswith(b"\xef\xbb\xbf"):
            objections.append(f"{path.name} has blank lines, odd line ends or a byte-order mark")
    if objections:
        objections.append("utils/fix_data_dir.py mends that")
    if any(before.speaker > after.speaker for before, after in itertools.pairwise(data.utterances)):
        objections.append(
            "utterance ids don't sort in the order of their speakers; start each with `SPEAKER-`"
        )
    return objections


def fix_data_dir(folder: Path | str) -> tuple[DataDir, dict[str, str], Path | None]:
    """Sort the tables, and drop repeated lines and incomplete utterances.

    Returns the result, the dropped utterances with reasons, and the new folder that holds the tables as they
    were, or None if nothing changed.
    """
    folder = Path(folder)
    dropped: dict[str, str] = {}
    data = read_data_dir(folder, dropped=dropped)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".fix") as draft:
        data.write(Path(draft))
        fixed, before = _tables(Path(draft)), _tables(folder)
        if [(path.name, path.read_bytes()) for path in fixed] == [
            (path.name, path.read_bytes()) for path in before
        ]:
            return data, dropped, None
        backups = (folder / ".backup" / str(number) for number in itertools.count(1))
        backup = next(path for path in backups if not path.exists())
        backup.mkdir(parents=True)
        for path in before:
            shutil.copy2(path, backup)
        write_skipped(backup, dropped)
        for path in fixed:
            path.replace(folder / path.name)
        for name in {path.name for path in before} - {path.name for path in fixed}:
            (folder / name).unlink()
    return data, dropped, backup


def _tables(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if path.is_file() and (path.name in FORMS or table_key(path.name))
    )
