"""One interface to every classifier: choose features, scale them, project them, then learn."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints, Labels
from twosec.errors import UserError
from twosec.models.classifiers.cfs import select_features
from twosec.models.classifiers.learners import LEARNERS, ClassifierSettings, Scorer

# Weka's IBk and SMO map each feature to [0, 1]; NNge and Gaussians find scales for themselves.
_USUAL_SCALING = {"knn": "range", "svm": "range", "mlp": "standard", "vq": "standard"}


@dataclass(frozen=True)
class Classifier:
    classes: Labels  # sorted
    kept: Ints  # the columns that it reads
    centre: Floats  # [kept]
    projection: Floats  # [kept, dimensions]
    scorer: Scorer

    def scores(self, frames: Floats) -> Floats:
        """[frames, classes], higher for a likelier class. Their mean over frames scores a recording."""
        return self.scorer((_finite(frames)[:, self.kept] - self.centre) @ self.projection)

    def predict(self, frames: Floats) -> Labels:
        return np.asarray(self.classes[self.scores(frames).argmax(axis=1)])


def train_classifier(
    frames: Floats, labels: Labels, settings: ClassifierSettings, seed: int = 0
) -> Classifier:
    """Learn `labels` [frames] from `frames` [frames, features]. Every step sees these rows alone."""
    classes, numbers = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise UserError(f"a classifier needs training frames of two classes or more, not {len(classes)}")
    points = _finite(frames)
    kept = select_features(points, numbers) if settings.select_features else np.arange(points.shape[1])
    points = points[:, kept]
    if settings.lda_dim:
        centre, projection = _fit_lda(points, numbers, settings)
    else:
        scaling = (
            settings.scaling if settings.scaling != "auto" else _USUAL_SCALING.get(settings.kind, "none")
        )
        centre, projection = _fit_scaling(points, scaling)
    scorer = LEARNERS[settings.kind]((points - centre) @ projection, numbers, settings, seed)
    return Classifier(classes, kept, centre, projection, scorer)


def _fit_scaling(points: Floats, scaling: str) -> tuple[Floats, Floats]:
    if scaling == "none":
        return np.zeros(points.shape[1]), np.eye(points.shape[1])
    extent = np.ptp(points, axis=0)
    centre, spread = (
        (points.min(axis=0), extent) if scaling == "range" else (points.mean(axis=0), points.std(axis=0))
    )
    return centre, np.diag(1 / np.where(extent > 0, spread, np.inf))


def _fit_lda(points: Floats, labels: Ints, settings: ClassifierSettings) -> tuple[Floats, Floats]:
    """The directions that best part the classes, scaled to unit variance within a class."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    if np.bincount(labels).min() < 2 or not np.ptp(points, axis=0).any():
        raise UserError("LDA needs two differing training frames of every class; give more, or --lda-dim=0")
    centre, scaling = _fit_scaling(points, "standard")
    lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=settings.lda_shrinkage)
    lda.fit((points - centre) @ scaling, labels)
    return centre, scaling @ lda.scalings_[:, : min(settings.lda_dim, labels.max())]


def _finite(frames: Floats) -> Floats:
    if not np.isfinite(frames).all():
        raise UserError("the frames hold NaN or infinite values; leave out those with no measurement")
    return np.asarray(frames, dtype=np.float64)
