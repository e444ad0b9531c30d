import re
import subprocess

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, f1_score

from twosec.errors import UserError
from twosec.evaluation.classification import Confusion, f_measure_replicates
from twosec.evaluation.cross_validation import (
    cross_validate,
    frame_folds,
    fuse_scores,
    group_folds,
    pool_scores,
)
from twosec.evaluation.intervals import speaker_weights
from twosec.io.formats.arff import write_arff
from twosec.models.classifiers.learners import ClassifierSettings

KNN = ClassifierSettings(kind="knn")


@pytest.mark.parametrize("seed", range(5))
def test_folds_test_every_frame_once_and_never_train_on_it(seed):
    labels = np.random.default_rng(seed).integers(7, size=100)
    for folds in (frame_folds(labels, 10, seed), group_folds(labels, 3, seed), group_folds(labels)):
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(100))
        assert all(sorted([*train, *test]) == list(range(100)) for train, test in folds)
    assert all(not set(labels[train]) & set(labels[test]) for train, test in group_folds(labels, 3, seed))
    sizes = [np.bincount(labels[fold.test], minlength=7) for fold in frame_folds(labels, 10, seed)]
    assert np.ptp(sizes, axis=0).max() <= 1


def test_too_few_frames_or_groups_are_refused():
    with pytest.raises(UserError, match="3 frames"):
        frame_folds(np.arange(3))
    with pytest.raises(UserError, match="two groups"):
        group_folds(np.zeros(9))


def test_selection_and_lda_inside_the_folds_find_nothing_in_noise():
    points, labels = np.random.default_rng(0).normal(size=(80, 70)), np.arange(80) % 2
    for settings in (
        ClassifierSettings(kind="knn", lda_dim=1),
        ClassifierSettings(kind="knn", select_features=True),
    ):
        scores = cross_validate(points, labels, frame_folds(labels, 4), settings)
        assert np.mean(scores.argmax(axis=1) == labels) < 0.68


def test_a_class_missing_from_training_is_never_chosen():
    labels = np.repeat([0, 1, 2], 4)
    scores = cross_validate(labels[:, None] * 1.0, labels, group_folds(labels), KNN)
    assert np.array_equal(scores.argmin(axis=1), labels)


def test_pooling_and_fusion():
    scores = np.array([[1.0, 0], [0, 4], [3, 2]])
    assert pool_scores(scores, np.array(["b", "a", "b"])).tolist() == [[0, 4], [2, 1]]
    np.testing.assert_allclose(fuse_scores([scores, 1000 * scores + 5]), [[1, -1], [-1, 1], [1, -1]])
    np.testing.assert_allclose(fuse_scores([scores, np.ones((3, 2))], [1, 3])[0], [0.25, -0.25])


def test_confusion_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, decided = rng.choice(list("abcd"), 200), rng.choice(["b", "c", "d", "longer"], 200)
    confusion = Confusion.of(truth, decided)
    assert np.array_equal(confusion.counts, confusion_matrix(truth, decided))
    assert confusion.accuracy() == np.mean(truth == decided)
    assert confusion.f_measure() == pytest.approx(f1_score(truth, decided, average="weighted"))


@pytest.mark.parametrize(("decimals", "select"), [(0, False), (5, False), (1, True)])
def test_weka_opens_our_arff_and_repeats_our_confusion_matrix(weka, tmp_path, decimals, select):
    rng = np.random.default_rng(decimals)
    labels = rng.integers(4, size=400)
    points = rng.normal(rng.normal(size=(4, 8))[labels]).round(decimals).astype(np.float32)
    names = ["a, b", "it's", "x\\ %{y}", "é ?"]
    rows = ((point[None], names[label]) for point, label in zip(points, labels, strict=True))
    write_arff(tmp_path / "x.arff", "a test", [f"f {n}" for n in range(8)], names, rows)
    nnge = ["weka.classifiers.rules.NNge"]
    command = ["weka.classifiers.meta.AttributeSelectedClassifier", "-W", *nnge] if select else nnge
    printed = subprocess.check_output([*weka, *command, "-t", tmp_path / "x.arff", "-o", "-v"], text=True)
    theirs = [list(map(int, row.split())) for row in re.findall(r"^([\d ]+)\|", printed, re.MULTILINE)]

    scores = cross_validate(points, labels, frame_folds(labels), ClassifierSettings(select_features=select))
    assert Confusion.of(labels, scores.argmax(axis=1)).counts.tolist() == theirs


def test_resampled_f_measures_are_scikit_learns_with_those_weights():
    from sklearn.metrics import f1_score

    rng = np.random.default_rng(0)
    truth, speakers = rng.choice(list("abcd"), 60), rng.integers(5, size=60)
    decided = np.where(rng.random(60) < 0.6, truth, rng.choice(list("abce"), 60))
    weights = speaker_weights(5, resamples=10)
    expected = [f1_score(truth, decided, average="weighted", sample_weight=row[speakers]) for row in weights]
    np.testing.assert_allclose(f_measure_replicates(truth, decided, speakers, weights), expected)
