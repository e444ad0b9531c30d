import numpy as np
import pytest
from scipy.io.arff import loadarff
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

from twosec.errors import UserError
from twosec.evaluation.cross_validation import cross_validate, frame_folds
from twosec.models.classifiers.cfs import cut_points, select_features
from twosec.models.classifiers.classifier import train_classifier
from twosec.models.classifiers.learners import LEARNERS, ClassifierSettings
from twosec.models.classifiers.nnge import train_nnge


def read_arff(path):
    rows, header = loadarff(path)
    *attributes, label = header.names()
    return np.stack([rows[name] for name in attributes], axis=1), np.unique(rows[label], return_inverse=True)[
        1
    ]


def clouds(classes, seed, size=40):
    """Well-parted classes, beside a constant feature."""
    labels = np.tile(np.arange(classes), size)
    points = np.random.default_rng(seed).normal(8 * np.eye(classes)[labels])
    return np.column_stack([points, np.full(len(labels), 0.1)]), np.array(list("zyxw"))[labels]


def test_nnge_gives_wekas_boxes_weights_and_predictions(golden):
    _, boxes, weights, predictions = (golden / "nnge_expected.txt").read_text().splitlines()
    model = train_nnge(*read_arff(golden / "nnge_train.arff"))
    tests, _ = read_arff(golden / "nnge_test.arff")
    assert len(model.labels) == int(boxes)
    np.testing.assert_allclose(model.weights, np.array(weights.split(), float), rtol=1e-14)
    assert model.scores(tests).argmax(axis=1).tolist() == list(map(int, predictions.split()))


def test_nnge_survives_rows_that_contradict_each_other():
    model = train_nnge(np.zeros((3, 2)), np.array([0, 1, 2]))
    scores = model.scores(np.ones((1, 2)))
    assert np.isfinite(scores).all()
    assert scores.argmax() == 2


@pytest.mark.parametrize(("kind", "correct"), [("nnge", 144), ("svm", 144)])
def test_iris_gives_wekas_ten_fold_figures(kind, correct):
    points, labels = load_iris(return_X_y=True)
    # Weka ships the UCI copy, with its two misprinted rows.
    points[[34, 37]] = 4.9, 3.1, 1.5, 0.1
    scores = cross_validate(points, labels, frame_folds(labels), ClassifierSettings(kind=kind))
    assert np.count_nonzero(scores.argmax(axis=1) == labels) == correct


def test_iris_gives_wekas_cuts_and_features():
    points, labels = load_iris(return_X_y=True)
    assert cut_points(points[:, 2], labels) == pytest.approx([2.45, 4.75, 5.15])
    assert select_features(points, labels).tolist() == [2, 3]


@pytest.mark.parametrize("extra", [{}, {"lda_dim": 5, "select_features": True}])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kind", LEARNERS)
def test_every_classifier_learns_plain_classes(kind, classes, extra):
    settings = ClassifierSettings(kind=kind, **extra)
    classifier = train_classifier(*clouds(classes, 0), settings)
    tests, truth = clouds(classes, 1)
    assert classifier.scores(tests).shape == (len(tests), classes)
    assert np.mean(classifier.predict(tests) == truth) > 0.97


@pytest.mark.parametrize("kind", LEARNERS)
def test_one_frame_a_class_is_enough_and_the_seed_fixes_the_model(kind):
    points, labels = clouds(3, 0, size=1)
    first, second = (train_classifier(points, labels, ClassifierSettings(kind=kind)) for _ in range(2))
    assert np.array_equal(first.predict(points), labels)
    assert np.array_equal(first.scores(points), second.scores(points))


def test_the_rbf_kernel_parts_rings():
    points = np.random.default_rng(0).normal(size=(400, 2))
    inner = np.hypot(*points.T) < 1.2
    linear, rbf = (
        np.mean(
            train_classifier(points, inner, ClassifierSettings(kind="svm", kernel=k)).predict(points) == inner
        )
        for k in ("linear", "rbf")
    )
    assert linear < 0.75 < 0.95 < rbf


@pytest.mark.parametrize("neighbours", [1, 5])
def test_knn_votes_as_scikit_learn_does(neighbours):
    rng = np.random.default_rng(0)
    points, labels, tests = rng.normal(size=(200, 3)), rng.integers(4, size=200), rng.normal(size=(300, 3))
    settings = ClassifierSettings(kind="knn", neighbours=neighbours, scaling="none")
    votes = KNeighborsClassifier(neighbours).fit(points, labels).predict_proba(tests)
    decided = train_classifier(points, labels, settings).predict(tests)
    assert np.array_equal(votes[np.arange(300), decided], votes.max(axis=1))


def test_lda_finds_a_direction_hidden_by_shared_noise():
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    points = rng.normal(size=(400, 1)) * 3 + rng.normal(size=(400, 2)) * 0.1 + np.outer(labels, [0.5, -0.5])
    classifier = train_classifier(points, labels, ClassifierSettings(kind="gmm", lda_dim=1))
    direction = classifier.projection[:, 0]
    assert direction[0] / direction[1] == pytest.approx(-1, abs=0.05)


def test_unusable_training_data_is_refused():
    with pytest.raises(UserError, match="two classes"):
        train_classifier(np.eye(2), np.zeros(2), ClassifierSettings())
    with pytest.raises(UserError, match="NaN"):
        train_classifier(np.full((2, 2), np.nan), np.arange(2), ClassifierSettings())
    with pytest.raises(UserError, match="--lda-dim=0"):
        train_classifier(np.eye(2), np.arange(2), ClassifierSettings(lda_dim=1))
