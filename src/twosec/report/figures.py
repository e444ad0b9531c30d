"""What all plots share: their style, their panels, and the files that each is saved as."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from twosec.corpora.provenance import SYNTHETIC
from twosec.io.formats.results import csv_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FORMATS = ("svg", "pdf", "csv")
BAND_OPACITY = 0.15


@dataclass(frozen=True)
class Plot:
    """A picture for the report (SVG) and for a paper (PDF), with the data that it shows (CSV)."""

    files: Mapping[str, bytes]
    """By each of FORMATS."""

    @classmethod
    def of(cls, figure: "Figure", header: Sequence[str], rows: Iterable[Sequence[object]]) -> Self:
        """Call it within `plot_style`."""
        svg, pdf = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        figure.set_layout_engine(None)  # laying out takes longer than drawing, and is done
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return cls({"svg": svg.getvalue(), "pdf": pdf.getvalue(), "csv": csv_text(header, rows).encode()})

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return cls({suffix: (folder / f"{name}.{suffix}").read_bytes() for suffix in FORMATS})

    def save(self, folder: Path, name: str) -> None:
        folder.mkdir(exist_ok=True)
        for suffix, content in self.files.items():
            (folder / f"{name}.{suffix}").write_bytes(content)


def saved_plots(folder: Path) -> dict[str, Plot]:
    """Those that a tool left in its output, by name."""
    return {path.stem: Plot.load(folder, path.stem) for path in sorted(folder.glob("*.svg"))}


def plot_title(title: str, source: str) -> str:
    """A plot travels without its report, so it must say itself that its voices are synthetic."""
    return f"{title} (synthetic voices)".strip() if source == SYNTHETIC else title


@contextmanager
def plot_style() -> Iterator[None]:
    """Text stays text, with no formulas read into names, and the same plot gives the same file."""
    from matplotlib import rc_context

    with rc_context(
        {
            "svg.fonttype": "none",
            "svg.hashsalt": "twosec",
            "pdf.fonttype": 42,  # TrueType, as publishers refuse Type 3 fonts
            "text.parse_math": False,
            "font.size": 9,
        }
    ):
        yield


def new_panels(count: int, title: str, width: float, height: float) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure

    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = Figure((width * columns, height * rows), layout="constrained")
    figure.suptitle(title)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
