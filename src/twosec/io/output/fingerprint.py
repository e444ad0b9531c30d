"""Fingerprints of inputs, and the stamps in which outputs record theirs."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from twosec.errors import UserError
from twosec.io.data.utterance import ark_offset, is_command
from twosec.io.folders import visible_files
from twosec.io.output.sources import edited
from twosec.io.text import read_lines

BOOKKEEPING = ".twosec"

INPUT_LOG_VARIABLE = "TWOSEC_INPUT_LOG"
"""Names a file to which each fingerprint is added, so that a recipe knows all that its tools relied on."""

# Small files are known by content, so that saving one unchanged redoes nothing.
MAX_HASHED_BYTES = 2**20


@dataclass(frozen=True)
class Stamp:
    """What made an output. It is complete only if `key` is set."""

    key: str = ""
    tool: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    """Fingerprints by path."""
    files: list[str] = field(default_factory=list)
    """What the tool wrote, and so may replace."""
    summary: str = ""
    confs: dict[str, str] = field(default_factory=dict)
    """Fingerprints of the confs, as they were when the settings were last found to hold."""
    code: dict[str, str] = field(default_factory=dict)
    """Hashes of the source files that the tool and its jobs ran."""

    def write(self, path: Path) -> None:
        draft = path.with_suffix(".draft")
        draft.write_text(json.dumps(asdict(self), indent=1))
        draft.replace(path)


def stamp_path(output: Path, is_folder: bool) -> Path:
    return (
        output / BOOKKEEPING / "stamp.json"
        if is_folder
        else output.parent / BOOKKEEPING / f"of.{output.name}.json"
    )


def read_stamp(path: Path) -> Stamp | None:
    try:
        return Stamp(**json.loads(path.read_text()))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()


def file_sha256(path: Path | str) -> str:
    path = Path(path)
    fingerprint(path)  # for the log of inputs
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(path: Path | str) -> str:
    """Changes when the file or folder does, or any audio or archive that its .scp files point to."""
    path = Path(path)
    found = _fingerprint(path)
    log_reliance("inputs", {str(path.absolute()): found})
    return found


def log_reliance(kind: str, fingerprints: dict[str, str]) -> None:
    """Tell the recipe, if one is running, of some `inputs` or `code`."""
    if log := os.environ.get(INPUT_LOG_VARIABLE):
        with Path(log).open("ab", buffering=0) as file:
            file.write(f"{json.dumps([kind, fingerprints])}\n".encode())


def _fingerprint(path: Path) -> str:
    if not path.is_dir():
        return digest(_content(path), [_status(file) for file in _referenced(path)])
    stamp = read_stamp(stamp_path(path, is_folder=True))
    if stamp or (path / "wav.scp").exists() or (path / "feats.scp").exists():
        # Logs, and the outputs of later tools, may lie in folders below these.
        tables = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
        below = [path / name for name in stamp.files if "/" in name] if stamp else []
    else:
        tables, below = [], visible_files(path)
    return digest(
        [(file.name, _fingerprint(file)) for file in tables],
        [
            (str(file.relative_to(path)), _fingerprint(file) if file.suffix == ".scp" else _status(file))
            for file in below
        ],
    )


def lineage(paths: Iterable[Path]) -> Iterator[tuple[Path, Stamp]]:
    """The outputs that these paths are or lie in, and all that those were made from, once each."""
    waiting, seen = [path.absolute() for path in paths], set[Path]()
    while waiting:
        if (found := _maker(waiting.pop())) and found[0] not in seen:
            seen.add(found[0])
            waiting += map(Path, found[1].inputs)
            yield found


def is_current(path: Path | str, known: dict[str, str]) -> bool:
    """Whether no input, conf or code behind this output has changed. `known` caches fingerprints."""
    return not any(outdated_steps(Path(path), known))


def outdated_steps(path: Path, known: dict[str, str]) -> Iterator[Path]:
    for output, stamp in lineage([path]):
        inputs = stamp.inputs | {name: then for name, then in stamp.confs.items() if Path(name).exists()}
        for name in inputs.keys() - known.keys():
            known[name] = fingerprint(Path(name))
        if not stamp.key or edited(stamp.code) or any(known[name] != then for name, then in inputs.items()):
            yield output


def _maker(path: Path) -> tuple[Path, Stamp] | None:
    if stamp := read_stamp(stamp_path(path, path.is_dir())):
        return path, stamp
    for folder in path.parents:
        if stamp := read_stamp(stamp_path(folder, is_folder=True)):
            inside = f"{path.relative_to(folder)}/"
            return (folder, stamp) if any(f"{name}/".startswith(inside) for name in stamp.files) else None
    return None


def _content(path: Path) -> object:
    with suppress(PermissionError):  # the tool that needs the file says so
        if path.is_file() and path.stat().st_size <= MAX_HASHED_BYTES:
            return hashlib.blake2b(path.read_bytes()).hexdigest()
    return _status(path)


def _status(path: Path | str) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    # The change time also gives away a file that was replaced with its old date kept.
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _referenced(path: Path) -> list[str]:
    if path.suffix != ".scp":
        return []
    names: set[str] = set()
    with suppress(UserError):  # the tool that reads the table says what is wrong with it
        for line in read_lines(path):
            value = line.text.split(maxsplit=1)[-1]
            if path.name != "wav.scp" and value.endswith("]"):
                value = value.rpartition("[")[0].rstrip()
            if is_command(value):
                with suppress(ValueError):
                    files = (
                        ark_offset(re.sub(r"^(ark|scp)[\w,]*:", "", word))[0] for word in shlex.split(value)
                    )
                    names.update(filter(os.path.isfile, files))
            else:
                names.add(value)
    return sorted({ark_offset(name)[0] for name in names})
