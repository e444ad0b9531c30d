"""The source files that a process has run, so that an edit to one makes its outputs stale.

They are the imported modules of twosec and of the user: the tool's script, and what it finds outside the
installed libraries. Nothing is traced while the work runs; `sys.modules` is read when it is done.
"""

import functools
import hashlib
import json
import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from twosec.io.folders import PACKAGE, shipped

Sources = dict[str, str]
"""Hashes by file. Ours are named from the package or the checkout on, so that either may move."""

# The hash of a file that was edited during the run. It matches nothing, as either version may have run.
UNKNOWN = "unknown"

_STARTED_NS = time.time_ns()
_STANDARD_LIBRARY = str(Path(os.__file__).parent) + os.sep
_SHIPPED = shipped()

_run_by_jobs: Sources = {}


def is_editable(file: str) -> bool:
    """Whether a module's file is twosec's or the user's, and not an installed library's."""
    if file.startswith(f"{PACKAGE}{os.sep}"):
        return True
    return file.endswith(".py") and not file.startswith(_STANDARD_LIBRARY) and "-packages/" not in file


def sources_run() -> Sources:
    """Those of this process so far, and of the jobs whose results it has used."""
    sources = dict(_run_by_jobs)
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and (name.partition(".")[0] == "twosec" or is_editable(file)):
            _merge(sources, *_as_run(file))
    return dict(sorted(sources.items()))


def add_job_sources(sources: Mapping[str, str]) -> None:
    for name, content in sources.items():
        _merge(_run_by_jobs, name, content)


def edited(sources: Mapping[str, str]) -> list[str]:
    """The files that are no longer as they were."""
    return [name for name, then in sources.items() if _hash(name) != then]


def source_name(file: str) -> str:
    path = Path(os.path.realpath(file))
    if path.is_relative_to(PACKAGE) and not path.is_relative_to(PACKAGE / "share"):
        return str(path.relative_to(PACKAGE.parent))
    return str(path.relative_to(_SHIPPED) if path.is_relative_to(_SHIPPED) else path)


def write_sources(path: Path) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(sources_run()))
    draft.replace(path)


def read_sources(path: Path) -> Sources:
    return dict(json.loads(path.read_text()))


def _merge(sources: Sources, name: str, content: str) -> None:
    sources[name] = content if sources.get(name, content) == content else UNKNOWN


@functools.cache
def _as_run(file: str) -> tuple[str, str]:
    name = source_name(file)
    content = _hash(name)
    return name, content if content and Path(file).stat().st_ctime_ns < _STARTED_NS else UNKNOWN


@functools.cache
def _hash(name: str) -> str:
    """Empty for a file that is gone."""
    try:
        content = ((PACKAGE.parent if name.startswith("twosec/") else _SHIPPED) / name).read_bytes()
    except OSError:
        return ""
    return hashlib.blake2b(content, digest_size=8).hexdigest()
