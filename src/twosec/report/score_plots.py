"""DET curves, score histograms and confusion matrices, each as the text of an SVG file."""

from collections.abc import Mapping

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.evaluation.classification import Confusion
from twosec.evaluation.detection import det_points
from twosec.report.figures import as_svg, new_panels, plot_style

DET_TICKS = np.array([0.001, 0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80])  # percent
MOST_NAMED_CLASSES = 20


def det_plot(systems: Mapping[str, Floats], is_target: Bools, title: str) -> str:
    """Misses against false alarms on Gaussian scales, where Gaussian scores give a straight line."""
    from scipy.special import ndtri

    def deviate(rates: Floats) -> Floats:
        return np.asarray(ndtri(np.clip(rates, 1e-9, 1 - 1e-9)))

    with plot_style():
        figure, (axes,) = new_panels(1, title, 6.5, 4.8)
        curves = []
        for number, scores in enumerate(systems.values()):
            p_miss, p_fa = det_points(scores, is_target, most=300)
            curves += axes.plot(deviate(p_fa), deviate(p_miss), linestyle=("-", "--", ":")[number // 10 % 3])
        axes.axline((0, 0), slope=1, color="grey", linewidth=0.5)
        for axis, count in (
            (axes.xaxis, np.count_nonzero(~is_target)),
            (axes.yaxis, np.count_nonzero(is_target)),
        ):
            ticks = DET_TICKS[min(30 / count, 2) <= DET_TICKS]  # down to the rate of about one error
            axis.set_ticks(deviate(ticks / 100), [f"{tick:g}" for tick in ticks])
        limits = {
            name: (ticks[0], ticks[-1])
            for name, ticks in (("xlim", axes.get_xticks()), ("ylim", axes.get_yticks()))
        }
        axes.set(xlabel="False alarms, %", ylabel="Misses, %", **limits)
        axes.grid(linewidth=0.3)
        axes.legend(curves, list(systems), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return as_svg(figure)


def score_plot(systems: Mapping[str, Floats], is_target: Bools, title: str) -> str:
    """A panel a system, with the densities of its target and non-target scores."""
    with plot_style():
        figure, panels = new_panels(len(systems), title, 3.4, 2.4)
        for axes, (system, scores) in zip(panels, systems.items(), strict=True):
            classes = {"non-target": scores[~is_target], "target": scores[is_target]}
            # A few wild scores go in the end bins, so that they don't squeeze the rest into one.
            ends = np.concatenate([np.quantile(values, [0.001, 0.999]) for values in classes.values()])
            margin = max(0.02 * np.ptp(ends), 1e-6 * np.abs(ends).max()) or 1.0
            span = ends.min() - margin, ends.max() + margin
            for name, values in classes.items():
                density, edges = np.histogram(values.clip(*span), 50, span, density=True)
                axes.stairs(density, edges, fill=True, alpha=0.6, label=name)
            axes.set(title=system, xlabel="Score", yticks=[])
        figure.legend(handles=panels[0].patches, loc="outside lower center", ncols=2, frameon=False)
        return as_svg(figure)


def confusion_plot(systems: Mapping[str, Confusion], title: str) -> str:
    """A panel a system. Shade is the share of a true class's tests; its root, so that rare errors show."""
    with plot_style():
        figure, panels = new_panels(len(systems), title, 3.4, 3.4)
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
            axes.set(title=system, xlabel="Decided", ylabel="True")
        return as_svg(figure)
