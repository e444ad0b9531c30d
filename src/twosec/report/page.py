"""The report: one HTML file with its plots inside."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twosec import __version__
from twosec.corpora.provenance import SYNTHETIC


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1
    """How many columns hold names, at the left; the others hold figures."""

    def as_text(self) -> str:
        """For a terminal. It is also Markdown."""
        cells = [[str(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        aligns = ["<" if column < self.labels else ">" for column in range(len(widths))]
        return "\n".join(
            "| "
            + " | ".join(
                f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths, strict=True)
            )
            + " |"
            for row in cells
        )


@dataclass
class Page:
    """Blocks in reading order. All text is escaped."""

    title: str
    source: str
    blocks: list[tuple[str, Any, str]] = field(default_factory=list)

    def heading(self, text: str) -> None:
        self.blocks.append(("heading", text, ""))

    def text(self, text: str) -> None:
        self.blocks.append(("text", text, ""))

    def warning(self, text: str) -> None:
        self.blocks.append(("warning", text, ""))

    def warning_at_top(self, text: str) -> None:
        self.blocks.insert(0, ("warning", text, ""))

    def table(self, table: Table, caption: str = "") -> None:
        self.blocks.append(("table", table, caption))

    def plot(self, svg: str, caption: str) -> None:
        self.blocks.append(("plot", base64.b64encode(svg.encode()).decode(), caption))

    def details(self, table: Table, summary: str) -> None:
        """A table that stays folded until it is asked for."""
        self.blocks.append(("details", table, summary))

    def write(self, path: Path) -> None:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("twosec.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        html = environment.get_template("page.html").render(
            page=self, synthetic=self.source == SYNTHETIC, version=__version__
        )
        path.write_text(html, encoding="utf-8")
