"""Rows of results as curves or as dots, each with its 95 % interval."""

from collections.abc import Mapping, Sequence

import numpy as np

from twosec.io.formats.results import Result, distinct, select
from twosec.report.figures import Plot, new_panels, plot_style, plot_title

MARKERS = "osD^vPX*"
_BAR_GAP = 0.035  # inches
Panels = Mapping[str, Sequence[Result]]
"""By title."""


def line_plot(panels: Panels, x: str, curves: str, x_label: str, y_label: str, log_x: bool = False) -> Plot:
    """The values against the column `x`, with a curve for each value of `curves`."""
    from matplotlib.transforms import ScaledTranslation

    everything = [result for results in panels.values() for result in results]
    names, ticks = distinct(everything, curves), distinct(everything, x)
    with plot_style():
        figure, all_axes = new_panels(len(panels), _title(panels), 4.4 if len(panels) < 3 else 3.3, 3.0)
        legend = {}
        for axes, (title, results) in zip(all_axes, panels.items(), strict=True):
            for name in distinct(results, curves):
                curve = select(results, **{curves: name})
                places, values, low, high = np.transpose(
                    sorted((float(point.get(x)), point.value, point.low, point.high) for point in curve)
                )
                style = names.index(name)
                (legend[name],) = axes.plot(
                    places, values, color=f"C{style}", marker=MARKERS[style % len(MARKERS)], markersize=4
                )
                # Side by side, or the bars of different curves would hide each other.
                aside = ScaledTranslation(
                    _BAR_GAP * (style - (len(names) - 1) / 2), 0, figure.dpi_scale_trans
                )
                bars = axes.vlines(places, low, high, color=f"C{style}", linewidth=0.8, alpha=0.6)
                for artist in (legend[name], bars):
                    artist.set_transform(axes.transData + aside)
            axes.set(title=title, xlabel=x_label, ylabel=y_label, xscale="log" if log_x else "linear")
            axes.set_xticks([float(tick) for tick in ticks], ticks)
            axes.minorticks_off()
            axes.grid(linewidth=0.3)
            if axes is not all_axes[0]:
                axes.sharey(all_axes[0])
        all_axes[0].autoscale(axis="y")
        if y_label.endswith("%"):
            all_axes[0].set_ylim(top=min(all_axes[0].get_ylim()[1], 101))
        labels = [name.replace("_", " ") for name in legend]
        figure.legend(
            legend.values(), labels, loc="outside lower center", ncols=min(len(legend), 4), frameon=False
        )
        return Plot.of(figure, *_data(panels, curves, x))


def dot_plot(panels: Panels, rows: str, x_label: str) -> Plot:
    """A line for each value of the column `rows`, with a dot at its result and a bar over its interval."""
    names = distinct((result for results in panels.values() for result in results), rows)
    with plot_style():
        figure, all_axes = new_panels(len(panels), _title(panels), 4.4, 1.1 + 0.24 * len(names))
        for axes, (title, results) in zip(all_axes, panels.items(), strict=True):
            places = [names.index(result.get(rows)) for result in results]
            values, low, high = np.transpose([(result.value, result.low, result.high) for result in results])
            axes.hlines(places, low, high)
            axes.plot(values, places, "o", markersize=5)
            axes.set_yticks(range(len(names)), names)
            axes.set(title=title, xlabel=x_label, ylim=(len(names) - 0.5, -0.5))
            axes.grid(linewidth=0.3)
        return Plot.of(figure, *_data(panels, rows))


def _title(panels: Panels) -> str:
    return plot_title("", next(iter(panels.values()))[0].source)


def _data(panels: Panels, *columns: str) -> tuple[list[str], list[tuple[object, ...]]]:
    rows = [
        (
            title,
            *map(result.get, columns),
            result.metric,
            result.value,
            result.low,
            result.high,
            result.trials,
        )
        for title, results in panels.items()
        for result in results
    ]
    return ["panel", *columns, "metric", "value", "low", "high", "trials"], rows
