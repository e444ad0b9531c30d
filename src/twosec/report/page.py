"""The report: one HTML file with its plots inside, and beside it a folder of their files."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from twosec import __version__
from twosec.corpora.provenance import SYNTHETIC
from twosec.report.figures import Plot
from twosec.report.terms import TERMS, terms_used


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    labels: int = 1
    """How many columns hold names, at the left; the others hold figures."""

    def names(self) -> list[str]:
        """The texts that may hold terms."""
        return [*self.header, *(str(cell) for row in self.rows for cell in row[: self.labels])]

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
    terms: dict[str, str] = field(default_factory=lambda: dict(TERMS))
    """Add the recipe's own. Each is explained under the first table that uses it."""
    plots: dict[str, Plot] = field(default_factory=dict)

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

    def listing(self, table: Table, summary: str) -> None:
        """A folded table of ids or settings, which are not terms."""
        self.blocks.append(("listing", table, summary))

    def listings(self, tables: Mapping[str, Table], summary: str) -> None:
        """Many of those, by their summaries, within one fold."""
        self.blocks.append(("listings", tables, summary))

    def plot(self, plot: Plot, name: str, caption: str) -> None:
        """`name` is that of its files."""
        name = re.sub(r"[^a-z0-9+]+", "_", name.lower()).strip("_")
        if name in self.plots:
            name += f"-{len(self.plots) + 1}"
        self.plots[name] = plot
        self.blocks.append(("plot", name, caption))

    def details(self, table: Table, summary: str) -> None:
        """A table that stays folded until it is asked for."""
        self.blocks.append(("details", table, summary))

    def write(self, path: Path | str) -> None:
        """The plots' files go in the folder NAME_figures beside NAME.html."""
        import jinja2

        figures = Path(path).with_name(f"{Path(path).stem}_figures")
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("twosec.report", "."),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        html = environment.get_template("page.html").render(
            page=self,
            blocks=self._explained_blocks(),
            pictures={
                name: base64.b64encode(plot.files["svg"]).decode() for name, plot in self.plots.items()
            },
            figures=figures.name,
            synthetic=self.source == SYNTHETIC,
            version=__version__,
        )
        Path(path).write_text(html, encoding="utf-8")
        for name, plot in self.plots.items():
            plot.save(figures, name)

    def _explained_blocks(self) -> Iterator[tuple[str, Any, str, dict[str, str]]]:
        """Each block with the terms that it is the first to show. A folded table may never be read."""
        explained: set[str] = set()
        for kind, content, caption in self.blocks:
            used = terms_used(content.names(), self.terms) if kind in ("table", "details") else {}
            yield kind, content, caption, {term: used[term] for term in used if term not in explained}
            if kind == "table":
                explained.update(used)
