"""What a recipe reads: --corpus, and its `DIR:` and `FILE:` options. A work folder remembers them.

An option whose comment says `(kept with a b)` is remembered too, while inputs a and b stay the same.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from twosec.cli.recipe_options import RecipeScript
from twosec.corpora.provenance import SYNTHETIC
from twosec.errors import UserError
from twosec.io.output.fingerprint import BOOKKEEPING

DOWNLOAD = "download"

_KEPT_WITH = re.compile(r"\(kept with ([a-z_ ]+)\)")


class Inputs:
    def __init__(self, script: RecipeScript, work: Path) -> None:
        self._work, self._record = work, work / "data" / BOOKKEEPING / "inputs"
        kinds = {
            name.replace("-", "_"): option.help for name, option in script.options.items() if not option.text
        }
        self._folders = [name for name, about in kinds.items() if about.startswith("DIR:")]
        self._names = ["corpus", *self._folders, *(name for name in kinds if kinds[name].startswith("FILE:"))]
        self._kept_with = {
            name: match[1].split() for name, about in kinds.items() if (match := _KEPT_WITH.search(about))
        }

    def choose(self, given: Mapping[str, str]) -> dict[str, str]:
        """A run that names no folder goes on with the last run's. Any other inherits only the corpus."""
        last = json.loads(self._record.read_text()) if self._record.exists() else {}
        inherited = ["corpus"] if any(given[name] for name in ("corpus", *self._folders)) else self._names
        chosen = {
            name: given[name] or (last.get(name, "") if name in inherited else "") for name in self._names
        }
        chosen["corpus"] = _located(chosen["corpus"] or SYNTHETIC)
        for name, inputs in self._kept_with.items():
            is_kept = all(chosen[other] == last.get(other, "") for other in inputs)
            chosen[name] = given[name] or (last.get(name, "") if is_kept else "")
        for name in ("corpus", *self._folders):
            if Path(chosen[name]).is_absolute() and self._work.is_relative_to(Path(chosen[name]).resolve()):
                raise UserError(
                    f"--{name.replace('_', '-')} is only ever read, but {self._work} lies in it; "
                    "give --work another folder"
                )
        return chosen

    def remember(self, variables: Mapping[str, str]) -> None:
        self._record.parent.mkdir(parents=True, exist_ok=True)
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps({name: variables[name] for name in (*self._names, *self._kept_with)}))
        draft.replace(self._record)


def _located(corpus: str) -> str:
    if corpus in (SYNTHETIC, DOWNLOAD):
        return corpus
    if not (folder := Path(corpus).expanduser().resolve()).is_dir():
        raise UserError(
            f"the corpus {corpus} is not a folder; give --corpus a folder, `download` or `synthetic`"
        )
    return str(folder)
