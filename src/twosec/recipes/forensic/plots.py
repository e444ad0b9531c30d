"""The plots of a forensic case."""

from collections.abc import Mapping, Sequence

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.evaluation.linking import Clustering, Tree
from twosec.recipes.forensic.reference_population import Trials
from twosec.report.figures import Plot, new_panels, plot_style

MAX_NAMES = 80
MAX_NAME_LENGTH = 24
MAX_STEPS = 400


def tippett_plot(sets: Mapping[str, Trials]) -> Plot:
    """A panel for each set of natural-log ratios."""
    with plot_style():
        figure, panels = new_panels(len(sets), "Tippett plot", 4.8, 3.4)
        rows = []
        for axes, (name, trials) in zip(panels, sets.items(), strict=True):
            values = trials.values / np.log(10)
            grid = np.linspace(values.min() - 0.3, values.max() + 0.3, MAX_STEPS)
            for label, chosen in (
                ("same speaker", trials.is_target),
                ("different speakers", ~trials.is_target),
            ):
                if chosen.any():
                    above = 1 - np.searchsorted(np.sort(values[chosen]), grid) / chosen.sum()
                    axes.plot(grid, 100 * above, label=f"{label} ({chosen.sum()})")
                    rows += [(name, label, *point) for point in zip(grid, 100 * above, strict=True)]
            axes.axvline(0, color="grey", linewidth=0.5)
            axes.set(title=name, xlabel="log10 likelihood ratio", ylabel="Pairs with at least this ratio, %")
            axes.grid(linewidth=0.3)
            axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2, frameon=False)
        return Plot.of(figure, ("set", "pairs", "log10_lr", "percent_at_or_above"), rows)


def similarity_plot(values: Floats, names: Sequence[str], tree: Tree, unit: str, centre: float) -> Plot:
    """The matrix, in the order of the dendrogram."""
    from matplotlib.colors import CenteredNorm

    order = tree.order()
    matrix = np.where(np.eye(len(order), dtype=bool), np.nan, values[np.ix_(order, order)])
    with plot_style():
        figure, (axes,) = new_panels(1, "Similarity of the calls", 8.5, 7.5)
        image = axes.imshow(matrix, cmap="RdBu_r", norm=CenteredNorm(centre), interpolation="none")
        axes.set_xticks(*_ticks(names, order), rotation=90, fontsize=7)
        axes.set_yticks(*_ticks(names, order), fontsize=7)
        figure.colorbar(image, label=unit, shrink=0.7)
        ordered = [names[place] for place in order]
        return Plot.of(
            figure,
            ("call", *ordered),
            ((name, *row) for name, row in zip(ordered, matrix.tolist(), strict=True)),
        )


def dendrogram_plot(clustering: Clustering, names: Sequence[str], unit: str) -> Plot:
    """Groups that may never join are left apart."""
    tree, threshold = clustering.tree, clustering.threshold
    order, clusters = tree.order(), clustering.labels.tolist()
    top = tree.scores[np.isfinite(tree.scores)].max(initial=0) + 0.3
    places, heights = np.argsort(order).astype(float).tolist(), [top] * len(order)
    with plot_style():
        figure, (axes,) = new_panels(1, "Dendrogram", 8.5, 4.5)
        for (a, b), score in zip(tree.joined, tree.scores[np.isfinite(tree.scores)], strict=False):
            axes.plot(
                [places[a], places[a], places[b], places[b]],
                [heights[a], score, score, heights[b]],
                color=f"C{clusters[a] % 7}" if score > threshold else "grey",
            )
            places.append((places[a] + places[b]) / 2)
            heights.append(score)
            clusters.append(clusters[a])
        if np.isfinite(threshold):
            axes.axhline(threshold, color="black", linestyle="--", linewidth=0.7)
        axes.set_xticks(*_ticks(names, order), rotation=90, fontsize=7)
        axes.set(ylabel=f"Mean {unit}", xlim=(-1, len(order)))
        axes.set_ylim(bottom=top, top=axes.get_ylim()[0])
        groups = [*names, *(f"join {number + 1}" for number in range(len(tree.joined)))]
        rows = zip(groups[len(names) :], tree.joined, tree.scores.tolist(), strict=True)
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
    return range(len(labels)), [
        label if len(label) <= MAX_NAME_LENGTH else f"…{label[-MAX_NAME_LENGTH:]}" for label in labels
    ]
