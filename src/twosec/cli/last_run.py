"""The record of a recipe's last whole run, from which a repeat with nothing to do is told at once.

Asking each tool would take a Python start apiece. This is only a shortcut: on any change, they are asked.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from twosec import __version__
from twosec.io.folders import PACKAGE, shipped
from twosec.io.output.fingerprint import BOOKKEEPING, Stamp, digest, fingerprint, read_stamp, stamp_path
from twosec.io.output.sources import edited

# These decide how the work is done, not what comes out.
EXECUTION_OPTIONS = ("stage", "stop_stage", "nj", "cmd")


@dataclass(frozen=True)
class LastRun:
    recipe: Path
    work: Path
    variables: Mapping[str, str]

    @property
    def input_log(self) -> Path:
        return self.work / "exp" / BOOKKEEPING / "inputs"

    @property
    def summary(self) -> str:
        """What the last stage printed."""
        return (read_stamp(stamp_path(self.work / "exp/report.html", is_folder=False)) or Stamp()).summary

    def still_holds(self) -> bool:
        if not self._record.exists() or self._record.read_text() != self._state():
            return False
        entries = [json.loads(line) for line in set(self.input_log.read_text().splitlines())]
        return not any(edited(hashes) for kind, hashes in entries if kind == "code") and all(
            fingerprint(Path(path)) == then
            for kind, fingerprints in entries
            if kind == "inputs"
            for path, then in fingerprints.items()
        )

    def forget(self) -> None:
        self._record.unlink(missing_ok=True)
        self.input_log.write_text("")

    def record(self) -> None:
        self._record.write_text(self._state())

    @property
    def _record(self) -> Path:
        return self.input_log.with_name("last_run")

    def _state(self) -> str:
        options = {name: text for name, text in self.variables.items() if name not in EXECUTION_OPTIONS}
        scripts = [self.recipe / name for name in ("run.sh", "stages", "local", "conf")]
        shared = [shipped("conf"), shipped("utils"), *sorted(PACKAGE.glob("*/*.html"))]
        return digest(__version__, options, [*map(fingerprint, scripts + shared)], [*self._outputs()])

    def _outputs(self) -> Iterator[object]:
        for path in sorted(
            path for top in ("data", "exp") for path in (self.work / top).rglob(f"{BOOKKEEPING}/*.json")
        ):
            stamp = read_stamp(path) or Stamp()
            yield str(path), stamp.key, all((path.parents[1] / name).exists() for name in stamp.files)
