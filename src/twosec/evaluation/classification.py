"""How well decisions among classes match the truth. Figures are fractions, not percentages."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints, Labels


@dataclass(frozen=True)
class Confusion:
    classes: Labels  # sorted
    counts: Ints  # [true class, decided class]

    @classmethod
    def of(cls, truth: Labels, decided: Labels) -> "Confusion":
        classes, numbers = np.unique(np.stack([truth, decided]), return_inverse=True)
        counts = np.zeros((len(classes), len(classes)), dtype=np.int64)
        np.add.at(counts, tuple(numbers), 1)
        return cls(classes, counts)

    def cells(self) -> list[tuple[str, str, int]]:
        """The true class, the decided class and the count, wherever that isn't 0."""
        return [(*self.classes[cell], self.counts[tuple(cell)]) for cell in np.argwhere(self.counts)]

    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    def f_measures(self) -> Floats:
        """The harmonic mean of each class's precision and recall: [classes]."""
        return np.asarray(2 * self.counts.diagonal() / (self.counts.sum(axis=0) + self.counts.sum(axis=1)))

    def f_measure(self) -> float:
        """The classes' F-measures weighted by their sizes: Weka's "Weighted Avg."."""
        return float(np.average(self.f_measures(), weights=self.counts.sum(axis=1)))


def f_measure_replicates(truth: Labels, decided: Labels, speakers: Ints, weights: Floats) -> Floats:
    """`Confusion.f_measure` under each row of the speakers' `weights`."""
    classes, numbers = np.unique(np.stack([truth, decided]), return_inverse=True)
    size = weights.shape[1] * len(classes)
    true, chosen, right = (
        weights @ np.bincount(speakers * len(classes) + column, terms, size).reshape(-1, len(classes))
        for column, terms in ((numbers[0], None), (numbers[1], None), (numbers[0], truth == decided))
    )
    return np.asarray((true * 2 * right / np.maximum(true + chosen, 1)).sum(axis=1) / true.sum(axis=1))
