"""Cross-validation of a classifier, and the way from frame scores to one decision a recording."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Ints, Labels
from twosec.errors import UserError
from twosec.models.classifiers.classifier import train_classifier
from twosec.models.classifiers.learners import ClassifierSettings
from twosec.seeds import rng_for


class Fold(NamedTuple):
    """Row numbers. The training rows come shuffled, since NNge depends on their order."""

    train: Ints
    test: Ints


def frame_folds(labels: Labels, count: int = 10, seed: int = 1) -> list[Fold]:
    """Stratified folds over frames: the very ones of Weka's `-x count -s seed`.

    Neighbouring frames of a recording fall on both sides, which flatters any classifier.
    """
    if not 2 <= count <= len(labels):
        raise UserError(f"{len(labels)} frames can't make {count} folds; ask for 2 to {len(labels)}")
    random = _JavaRandom(seed)
    rows = random.shuffled(np.arange(len(labels)))
    gathered = 0
    while gathered < len(rows):
        for place in gathered + np.flatnonzero(labels[rows[gathered:]] == labels[rows[gathered]]):
            rows[gathered], rows[place] = rows[place], rows[gathered]
            gathered += 1
    tests = [rows[fold::count] for fold in range(count)]
    return [
        Fold(random.shuffled(np.concatenate(tests[:fold] + tests[fold + 1 :])), test)
        for fold, test in enumerate(tests)
    ]


def group_folds(groups: Labels, count: int = 0, seed: int = 0) -> list[Fold]:
    """Folds that never split a group (a vowel, a recording, a speaker), given for each frame.

    Each group is left out in turn, or with `count` the groups are dealt at random into that many folds.
    """
    names, numbers = np.unique(groups, return_inverse=True)
    count = min(count or len(names), len(names))
    if count < 2:
        raise UserError(f"leaving a group out needs two groups and two folds or more, not {count}")
    rng = rng_for(seed, "folds")
    fold_of = rng.permutation(len(names))[numbers] % count
    return [
        Fold(rng.permutation(np.flatnonzero(fold_of != fold)), np.flatnonzero(fold_of == fold))
        for fold in range(count)
    ]


def cross_validate(
    frames: Floats, labels: Labels, folds: Iterable[Fold], settings: ClassifierSettings, seed: int = 0
) -> Floats:
    """Each frame's scores from the classifier that didn't see it: [frames, sorted classes].

    Feature selection, scaling and LDA are all fitted inside the fold. Frames in no fold get NaN.
    """
    classes, numbers = np.unique(labels, return_inverse=True)
    scores = np.full((len(frames), len(classes)), np.nan)
    for train, test in folds:
        classifier = train_classifier(frames[train], numbers[train], settings, seed)
        known = classifier.scores(frames[test])
        # A class with no training frames comes last, so its own frames count as errors.
        scores[test] = np.nextafter(known.min(axis=1, keepdims=True), -np.inf)
        scores[np.ix_(test, classifier.classes)] = known
    return scores


def pool_scores(scores: Floats, recordings: Labels) -> Floats:
    """The mean of each recording's frame scores: [sorted recordings, classes]."""
    _, numbers, sizes = np.unique(recordings, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(scores[np.argsort(numbers, kind="stable")], np.cumsum(sizes) - sizes)
    return np.asarray(sums / sizes[:, None])


def fuse_scores(systems: Sequence[Floats], weights: Sequence[float] | None = None) -> Floats:
    """A weighted mean of several systems' [rows, classes] scores, each row standardised first.

    That puts distances, votes and likelihoods on one scale with nothing to train.
    """
    stacked = np.stack(systems)
    spread = np.where(np.ptp(stacked, axis=2) > 0, stacked.std(axis=2), np.inf)
    standard = (stacked - stacked.mean(axis=2, keepdims=True)) / spread[..., None]
    return np.asarray(np.average(standard, axis=0, weights=weights))


class _JavaRandom:
    """java.util.Random, by its specification, so that Weka can repeat an experiment exactly."""

    _MULTIPLIER, _MODULUS = 0x5DEECE66D, 2**48

    def __init__(self, seed: int) -> None:
        self._state = (seed ^ self._MULTIPLIER) % self._MODULUS

    def shuffled(self, rows: Ints) -> Ints:
        items = rows.tolist()
        for last in range(len(items) - 1, 0, -1):
            other = self._below(last + 1)
            items[last], items[other] = items[other], items[last]
        return np.array(items)

    def _below(self, bound: int) -> int:
        while True:
            self._state = (self._state * self._MULTIPLIER + 11) % self._MODULUS
            bits = self._state >> 17
            if bound.bit_count() == 1:
                return bound * bits >> 31
            if bits - bits % bound + bound <= 2**31:
                return bits % bound
