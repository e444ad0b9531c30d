"""Feature archives and a table of classes, as one ARFF file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.joining import is_measured, join_features
from twosec.io.archive import Archive
from twosec.io.formats.arff import write_arff
from twosec.io.output import OutputFile
from twosec.io.tables import read_table


def export_arff(table: Path, feats: Sequence[Path], out: OutputFile, measured_only: bool) -> str:
    """Write the file, and return the summary line."""
    labels, archives = read_table(table, "utterance class"), [Archive(path) for path in feats]
    skipped = {key: why for archive in archives for key, why in archive.skipped.items() if key in labels}
    usable = [key for key in labels if key not in skipped]
    if not usable:
        raise UserError(f"{table} names no utterance that has features")
    for key, archive in ((key, archive) for key in usable for archive in archives if key not in archive):
        raise labels[key].line.error(f"{key} is not in {archive.index}; compute its features, or remove it")

    names = [archive.index.absolute().parent.name for archive in archives]
    if len(set(names)) < len(names):
        names = [f"{name}.{number}" for number, name in enumerate(names, 1)]
    attributes = [
        f"{name}_{column}"
        for name, archive in zip(names, archives, strict=True)
        for column in range(archive[usable[0]].shape[1])
    ]
    kept, unmeasured = 0, 0

    def blocks() -> Iterator[tuple[Floats, str]]:
        nonlocal kept, unmeasured
        for key in usable:
            parts = [
                np.where(is_measured(part)[:, None], part, np.nan) for part in (a[key] for a in archives)
            ]
            try:
                frames = join_features(parts, measured_only=False)
            except UserError as error:
                raise labels[key].line.error(f"{key}: {error}") from None
            rows = frames[~np.isnan(frames).any(axis=1)] if measured_only else frames
            kept, unmeasured = kept + len(rows), unmeasured + len(frames) - len(rows)
            yield rows, labels[key].value

    classes = sorted({labels[key].value for key in usable})
    write_arff(out.path, out.final.stem, attributes, classes, blocks())
    remarks = [f"{unmeasured} unvoiced frames left out"] if unmeasured else []
    remarks += [f"{key} left out: {why}" for key, why in skipped.items()]
    return "; ".join(
        [f"{kept} frames of {len(attributes)}, {len(classes)} classes, in {out.final}", *remarks]
    )
