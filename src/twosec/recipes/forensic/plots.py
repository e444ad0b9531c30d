"""The plots of a forensic case."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.errors import counted
from twosec.evaluation.intervals import Estimate, resampled_mean, speaker_weights
from twosec.evaluation.linking import Clustering, Tree
from twosec.io.data.utterance import Spans
from twosec.recipes.forensic.comparison import NEVER_JOINED
from twosec.recipes.forensic.details import DIFFERENT, SAME
from twosec.recipes.forensic.reference_population import Trials
from twosec.report.figures import BAND_OPACITY, Plot, new_panels, plot_style

MAX_NAMES = 80
MAX_NAME_LENGTH = 24
TIPPETT_STEPS = 120
# The width of the text on A4.
PAGE_INCHES = 7.0

Bounds = tuple[float, float]


class Strip(NamedTuple):
    """A recording in outline."""

    name: str
    seconds: float
    peaks: Floats
    """[steps], evenly over its length."""
    spans: Spans


def tippett_plot(trials: Trials, title: str, bounds: Bounds, marks: Mapping[str, float]) -> Plot:
    """Of natural-log ratios. `marks` are the case's log10 ratios, by name."""
    grid, rows = np.linspace(*bounds, TIPPETT_STEPS), []
    count = 1 + int(trials.test_speakers.max())
    weights = speaker_weights(count, 0)
    with plot_style():
        figure, (axes,) = new_panels(1, title, PAGE_INCHES, 3.2)
        for label, chosen in ((SAME, trials.is_target), (DIFFERENT, ~trials.is_target)):
            if not chosen.any():
                continue
            values, speakers = trials.values[chosen] / np.log(10) + 1e-6, trials.test_speakers[chosen]
            shares = (resampled_mean(100.0 * (values >= point), speakers, weights) for point in grid)
            above, low, high = np.transpose([Estimate.of(replicates, count) for replicates in shares])
            (line,) = axes.plot(grid, above, label=f"{label} ({counted(chosen.sum(), 'pair')})")
            axes.fill_between(grid, low, high, color=line.get_color(), alpha=BAND_OPACITY, linewidth=0)
            rows += [(label, *point) for point in zip(grid, above, low, high, strict=True)]
        for place, (name, value) in enumerate(marks.items()):
            axes.axvline(value, color="black", linewidth=1.6, clip_on=False)
            is_right = value > np.mean(bounds)
            axes.annotate(
                f"{_short(name)}: {value:.2f}",
                (value, 55 - 8 * (place % 6)),
                (-5 if is_right else 5, 0),
                textcoords="offset points",
                ha="right" if is_right else "left",
                annotation_clip=False,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 1},
            )
            rows.append((name, value, np.nan, np.nan, np.nan))
        axes.set(xlim=bounds, xlabel="log10 likelihood ratio", ylabel="Pairs with at least this ratio, %")
        axes.grid(linewidth=0.3)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
        return Plot.of(figure, ("pairs", "log10_lr", "percent_at_or_above", "low", "high"), rows)


def spans_plot(strips: Sequence[Strip]) -> Plot:
    with plot_style():
        figure, (axes,) = new_panels(1, "", PAGE_INCHES, 0.9 + 0.3 * len(strips))
        for row, strip in enumerate(strips):
            times = np.linspace(0, strip.seconds, len(strip.peaks))
            heights = 0.42 * np.sqrt(strip.peaks / max(strip.peaks.max(), 1e-9))
            is_used = np.searchsorted(np.ravel(strip.spans), times) % 2 == 1
            axes.fill_between(times, row - heights, row + heights, color="0.7", linewidth=0)
            axes.fill_between(times, row - heights, row + heights, where=is_used, color="C0", linewidth=0)
            bars = [(start, end - start) for start, end in strip.spans]
            axes.broken_barh(bars, (row - 0.46, 0.92), color="C0", alpha=BAND_OPACITY, linewidth=0)
        axes.set_yticks(range(len(strips)), [_short(strip.name) for strip in strips])
        longest = max(strip.seconds for strip in strips)
        axes.set(xlabel="Seconds", xlim=(0, longest), ylim=(len(strips) - 0.5, -0.5))
        rows = ((strip.name, *span) for strip in strips for span in strip.spans)
        return Plot.of(figure, ("recording", "start", "end"), rows)


def similarity_plot(
    values: Floats, names: Sequence[str], tree: Tree, unit: str, bounds: Bounds | None
) -> Plot:
    """The matrix, in the order of the dendrogram."""
    from matplotlib.colors import CenteredNorm, TwoSlopeNorm

    order = tree.order()
    matrix = np.where(np.eye(len(order), dtype=bool), np.nan, values[np.ix_(order, order)])
    norm = TwoSlopeNorm(0, *bounds) if bounds else CenteredNorm(float(np.median(values)))
    with plot_style():
        figure, (axes,) = new_panels(1, "Similarity of the calls", PAGE_INCHES, 6)
        image = axes.imshow(matrix, cmap="RdBu_r", norm=norm, interpolation="none")
        axes.set_xticks(*_ticks(names, order), rotation=90, fontsize=7)
        axes.set_yticks(*_ticks(names, order), fontsize=7)
        figure.colorbar(image, label=unit, shrink=0.7)
        ordered = [names[place] for place in order]
        return Plot.of(
            figure,
            ("call", *ordered),
            ((name, *row) for name, row in zip(ordered, matrix.tolist(), strict=True)),
        )


def dendrogram_plot(clustering: Clustering, names: Sequence[str], unit: str, bounds: Bounds | None) -> Plot:
    """Groups that may never join are left apart."""
    tree, threshold = clustering.tree, clustering.threshold
    order, clusters = tree.order(), clustering.labels.tolist()
    scores = tree.scores[tree.scores > NEVER_JOINED / 2]
    least, top = bounds or (scores.min(initial=0) - 0.3, scores.max(initial=0) + 0.3)
    shown = scores.clip(least, top).tolist()
    places, heights = np.argsort(order).astype(float).tolist(), [top] * len(order)
    with plot_style():
        figure, (axes,) = new_panels(1, "Dendrogram", PAGE_INCHES, 3.8)
        axes.spines[["top", "bottom"]].set_position(("outward", 4))
        for (a, b), score, height in zip(tree.joined, scores, shown, strict=False):
            axes.plot(
                [places[a], places[a], places[b], places[b]],
                [heights[a], height, height, heights[b]],
                clip_on=False,
                color=f"C{clusters[a] % 7}" if score > threshold else "grey",
            )
            places.append((places[a] + places[b]) / 2)
            heights.append(height)
            clusters.append(clusters[a])
        if np.isfinite(threshold):
            axes.axhline(min(threshold, top), color="black", linestyle="--", linewidth=0.7)
        axes.set_xticks(*_ticks(names, order), rotation=90, fontsize=7)
        axes.set(ylabel=f"Mean {unit}", xlim=(-1, len(order)), ylim=(top, least))
        groups = [*names, *(f"join {number + 1}" for number in range(len(tree.joined)))]
        rows = zip(groups[len(names) :], tree.joined, shown, strict=False)
        joins = ((group, groups[a], groups[b], score) for group, (a, b), score in rows)
        return Plot.of(figure, ("group", "first", "second", unit), joins)


def scatter_plot(classes: Mapping[str, Floats], x: str, y: str) -> Plot:
    """Each class is [points, 2]."""
    with plot_style():
        figure, (axes,) = new_panels(1, "Two calls and the background", 6, 4.2)
        dots = [
            axes.scatter(points[:, 0], points[:, 1], s=9, zorder=-n)
            for n, points in enumerate(classes.values())
        ]
        axes.set(xlabel=x, ylabel=y)
        axes.legend(dots, list(classes), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        return Plot.of(
            figure, ("class", x, y), ((name, *point) for name in classes for point in classes[name])
        )


def _ticks(names: Sequence[str], order: Ints) -> tuple[range, list[str]]:
    labels = [names[place] for place in order] if len(names) <= MAX_NAMES else []
    return range(len(labels)), [*map(_short, labels)]


def _short(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else f"…{name[-MAX_NAME_LENGTH:]}"
