#!/usr/bin/env python3
"""Fail if a package requires, directly or not, one whose licence is not known to allow commercial use.

Example: .ci/check_licences.py twosec
"""

import re
import sys
from collections.abc import Iterator
from importlib.metadata import PackageMetadata, distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# SPDX names of licences that allow commercial use. Read a licence before you add it.
ALLOWED = re.compile(
    r"0BSD|Apache-2\.0|BSD-[23]-Clause|CC0-1\.0|HPND|ISC|LGPL-(2\.1|3\.0)-(only|or-later)|LLVM-exception"
    r"|MIT(-0|-CMU)?|MPL-2\.0|PSF-2\.0|Unlicense|Zlib"
)
# How packages without an SPDX name or a classifier begin their License field.
ALLOWED_TITLE = re.compile(
    r"(The )?MIT License\b|Apache(,| License,?| licensed,)? (2\.0|Version 2|as found)|3-Clause BSD"
)
FORBIDDING = re.compile(
    r"non-?commercial|commons clause|(evaluation|research|academic) (use |purposes )?only", re.I
)


def allows_commercial_use(metadata: PackageMetadata) -> bool:
    if expression := "".join(metadata.get_all("License-Expression", [])):
        return _is_allowed(expression)
    text = "".join(metadata.get_all("License", [])).strip()
    classifiers = [line for line in metadata.get_all("Classifier", []) if line.startswith("License ::")]
    # Long fields go on to quote the licences of bundled code, so only the opening is the package's own.
    if FORBIDDING.search(" ".join([text[:1000], *classifiers])):
        return False
    if classifiers:
        return all(line.startswith("License :: OSI Approved ::") for line in classifiers)
    return _is_allowed(text) or bool(ALLOWED_TITLE.match(text))


def _is_allowed(expression: str) -> bool:
    """Every licence that it names must be, even as an alternative."""
    names = set(re.findall(r"[^\s()]+", expression)) - {"AND", "OR", "WITH"}
    return bool(names) and all(map(ALLOWED.fullmatch, names))


def dependencies(root: str) -> Iterator[tuple[str, str]]:
    """Each installed package that `root` needs on this platform, with the package that asks for it."""
    waiting, seen = [Requirement(root)], set[tuple[str, frozenset[str]]]()
    while waiting:
        parent = waiting.pop()
        for child in map(Requirement, distribution(parent.name).requires or []):
            extras = ("", *parent.extras)
            needed = not child.marker or any(child.marker.evaluate({"extra": extra}) for extra in extras)
            if needed and (key := (canonicalize_name(child.name), frozenset(child.extras))) not in seen:
                seen.add(key)
                waiting.append(child)
                yield child.name, parent.name


if __name__ == "__main__":
    found = dict(dependencies(sys.argv[1]))
    refused = [name for name in found if not allows_commercial_use(distribution(name).metadata)]
    for name in refused:
        print(
            f"{name}, which {found[name]} requires, has a licence that is unknown or forbids commercial use"
        )
    print(f"{len(found) - len(refused)} of {len(found)} dependencies allow commercial use")
    sys.exit(bool(refused))
