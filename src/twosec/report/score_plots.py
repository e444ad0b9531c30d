"""DET curves, score histograms and confusion matrices."""

from collections.abc import Mapping

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.evaluation.classification import Confusion
from twosec.evaluation.det_curve import DetCurve
from twosec.io.formats.results import Result
from twosec.report.figures import BAND_OPACITY, Plot, new_panels, plot_style

DET_TICKS = np.array([0.001, 0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80])  # percent
MOST_NAMED_CLASSES = 20
CONFUSION_COLUMNS = ("system", "true", "decided", "tests")


def det_plot(curves: Mapping[str, DetCurve], title: str) -> Plot:
    """Misses against false alarms on Gaussian scales, where Gaussian scores give a straight line."""
    from scipy.special import ndtri

    def deviate(rates: Floats) -> Floats:
        return np.asarray(ndtri(np.clip(rates, 1e-9, 1 - 1e-9)))

    with plot_style():
        figure, (axes,) = new_panels(1, title, 6.5, 4.8)
        lines = []
        for number, curve in enumerate(curves.values()):
            colour, dashes = f"C{number}", ("-", "--", ":")[number // 10 % 3]
            lines += axes.plot(deviate(curve.p_fa), deviate(curve.p_miss), color=colour, linestyle=dashes)
            p_fa, low, high = deviate(np.array([curve.p_fa, curve.low, curve.high]))[:, ~np.isnan(curve.low)]
            opacity = BAND_OPACITY * min(1, 4 / len(curves))
            axes.fill_between(p_fa, low, high, color=colour, alpha=opacity, linewidth=0)
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.5)
        for axis, count in (
            (axes.xaxis, max(curve.nontargets for curve in curves.values())),
            (axes.yaxis, max(curve.targets for curve in curves.values())),
        ):
            ticks = DET_TICKS[min(30 / count, 2) <= DET_TICKS]  # down to the rate of about one error
            axis.set_ticks(deviate(ticks / 100), [f"{tick:g}" for tick in ticks])
        limits = {
            name: (ticks[0], ticks[-1])
            for name, ticks in (("xlim", axes.get_xticks()), ("ylim", axes.get_yticks()))
        }
        axes.set(xlabel="False alarms, %", ylabel="Misses, %", **limits)
        axes.grid(linewidth=0.3)
        # A curve with no errors lies outside any Gaussian scale.
        names = [
            name if (curve.p_fa + curve.p_miss).all() else f"{name} (no errors)"
            for name, curve in curves.items()
        ]
        axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        rows = (
            (name, *point)
            for name, curve in curves.items()
            for point in 100 * np.column_stack([curve.p_fa, curve.p_miss, curve.low, curve.high])
        )
        return Plot.of(figure, ("curve", "false_alarms", "misses", "low", "high"), rows)


def score_plot(
    systems: Mapping[str, Floats], is_target: Bools, eers: Mapping[str, Result], title: str
) -> Plot:
    """A panel a system, with the densities of its target and non-target scores."""
    with plot_style():
        figure, panels = new_panels(len(systems), title, 3.4, 2.6)
        rows = []
        for axes, (system, scores) in zip(panels, systems.items(), strict=True):
            classes = {"non-target": scores[~is_target], "target": scores[is_target]}
            # A few wild scores go in the end bins, so that they don't squeeze the rest into one.
            ends = np.concatenate([np.quantile(values, [0.001, 0.999]) for values in classes.values()])
            margin = max(0.02 * np.ptp(ends), 1e-6 * np.abs(ends).max()) or 1.0
            span = ends.min() - margin, ends.max() + margin
            for name, values in classes.items():
                density, edges = np.histogram(values.clip(*span), 50, span, density=True)
                axes.stairs(density, edges, fill=True, alpha=0.6, label=name)
                rows += [(system, name, *cells) for cells in zip(edges, edges[1:], density, strict=False)]
            axes.set(title=_panel_title(eers[system], "EER"), xlabel="Score", yticks=[])
        figure.legend(handles=panels[0].patches, loc="outside lower center", ncols=2, frameon=False)
        return Plot.of(figure, ("system", "trials", "from_score", "to_score", "density"), rows)


def confusion_plot(systems: Mapping[str, Confusion], accuracies: Mapping[str, Result], title: str) -> Plot:
    """A panel a system. Shade is the share of a true class's tests; its root, so that rare errors show."""
    with plot_style():
        figure, panels = new_panels(len(systems), title, 3.4, 3.6)
        for axes, (system, confusion) in zip(panels, systems.items(), strict=True):
            shares = confusion.counts / np.maximum(confusion.counts.sum(axis=1, keepdims=True), 1)
            named = list(map(str, confusion.classes)) if len(shares) <= MOST_NAMED_CLASSES else []
            axes.imshow(
                np.sqrt(shares),
                cmap="Blues",
                vmin=0,
                vmax=1,
                interpolation="none" if len(shares) < 300 else None,
            )
            axes.set_xticks(range(len(named)), named, rotation=90, fontsize=7)
            axes.set_yticks(range(len(named)), named, fontsize=7)
            axes.set(title=_panel_title(accuracies[system], "accuracy"), xlabel="Decided", ylabel="True")
        return Plot.of(figure, CONFUSION_COLUMNS, confusion_rows(systems))


def confusion_rows(systems: Mapping[str, Confusion]) -> list[tuple[str, str, str, int]]:
    return [(system, *cell) for system, confusion in systems.items() for cell in confusion.cells()]


def _panel_title(result: Result, metric: str) -> str:
    """Counts have no interval of their own, so the figure that sums them up stands over them."""
    interval = "" if np.isnan(result.low) else f" ({result.low:.1f} to {result.high:.1f})"
    return f"{result.system}\n{metric} {result.value:.1f} %{interval}"
