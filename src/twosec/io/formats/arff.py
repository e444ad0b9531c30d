"""Weka's ARFF files: numeric attributes, and the class last."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from twosec.arrays import Floats
from twosec.io.text import write_lines

_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def write_arff(
    path: Path | str,
    relation: str,
    attributes: Sequence[str],
    classes: Sequence[str],
    blocks: Iterable[tuple[Floats, str]],
) -> None:
    """Write blocks of (frames [rows, attributes], their class). NaN becomes Weka's missing value."""
    header = [
        f"@relation {_quoted(relation)}",
        *(f"@attribute {_quoted(name)} numeric" for name in attributes),
        f"@attribute class {{{','.join(map(_quoted, classes))}}}",
        "@data",
    ]
    write_lines(path, chain(header, chain.from_iterable(_rows(*block) for block in blocks)))


def _rows(frames: Floats, label: str) -> Iterator[str]:
    # Seventeen digits give Weka the very doubles that our classifiers see.
    form, ending = "%.17g," * frames.shape[1], _quoted(label)
    return ((form % tuple(row)).replace("nan", "?") + ending for row in frames.tolist())


def _quoted(name: str) -> str:
    return f"'{name.translate(_ESCAPES)}'"
