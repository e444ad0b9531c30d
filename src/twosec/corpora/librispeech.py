"""LibriSpeech: where its parts come from, and what it says of its readers."""

from pathlib import Path
from typing import NamedTuple

from twosec.io.text import read_lines


class CorpusPart(NamedTuple):
    gigabytes: float
    checksum: str


ARCHIVES_URL = "https://www.openslr.org/resources/12"
PARTS = {
    "dev-clean": CorpusPart(0.3, "sha256:76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3"),
    "dev-other": CorpusPart(0.3, "sha256:12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365"),
    "test-other": CorpusPart(0.3, "sha256:d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29"),
    "train-clean-100": CorpusPart(
        6.3, "sha256:d4ddd1d5a6ab303066f14971d768ee43278a5f2a0aa43dc716b0e64ecbbbf6e2"
    ),
}


def corpus_root(folder: Path | str) -> Path:
    """The archives unpack into LibriSpeech/, and users name that folder or the one that holds it."""
    folder = Path(folder)
    inner = folder / "LibriSpeech"
    return inner if inner.is_dir() and not any((folder / part).is_dir() for part in PARTS) else folder


def reader_sexes(root: Path | str) -> dict[str, str]:
    """`m` or `f` by reader, or nothing if the corpus has no SPEAKERS.TXT."""
    root = Path(root)
    if not (path := root / "SPEAKERS.TXT").is_file():
        return {}
    rows = ([cell.strip() for cell in line.text.split("|")] for line in read_lines(path))
    return {row[0]: row[1].lower() for row in rows if len(row) > 1 and row[1] in ("M", "F")}
