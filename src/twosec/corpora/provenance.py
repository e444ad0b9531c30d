"""What a corpus is called in results. Synthetic voices say so, even if their folder is given as --corpus."""

from pathlib import Path

SYNTHETIC = "synthetic"
MARK = "SYNTHETIC.txt"


def mark_as_synthetic(corpus: Path | str) -> None:
    corpus = Path(corpus)
    (corpus / MARK).write_text("These voices were synthesised by twosec. They are not real speakers.\n")


def source_name(corpus: Path | str) -> str:
    corpus = Path(corpus)
    return SYNTHETIC if any((folder / MARK).exists() for folder in (corpus, *corpus.parents)) else corpus.name
