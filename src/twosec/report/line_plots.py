"""Results as curves."""

from collections.abc import Mapping, Sequence

from twosec.io.formats.results import Result, distinct, select
from twosec.report.figures import as_svg, new_panels, plot_style

MARKERS = "osD^vPX*"


def line_plot(
    panels: Mapping[str, Sequence[Result]],
    x: str,
    curves: str,
    x_label: str,
    y_label: str,
    log_x: bool = False,
) -> str:
    """In each titled panel, the values against the column `x`, with a curve for each value of `curves`."""
    everything = [result for results in panels.values() for result in results]
    names, ticks = distinct(everything, curves), distinct(everything, x)
    with plot_style():
        figure, all_axes = new_panels(len(panels), "", 4.4 if len(panels) < 3 else 3.3, 3.0)
        legend = {}
        for axes, (title, results) in zip(all_axes, panels.items(), strict=True):
            for name in distinct(results, curves):
                points = sorted(
                    (float(result.get(x)), result.value) for result in select(results, **{curves: name})
                )
                style = names.index(name)
                (legend[name],) = axes.plot(
                    *zip(*points, strict=True),
                    color=f"C{style}",
                    marker=MARKERS[style % len(MARKERS)],
                    markersize=4,
                )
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
        return as_svg(figure)
