"""The classifiers themselves. Each learns from points and labels 0 ... n-1, and returns a scorer."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.errors import UserError
from twosec.models.gmm.clustering import k_means, nearest_centres, random_centres
from twosec.models.gmm.speakers import SpeakerGmms
from twosec.models.gmm.training import GmmSettings
from twosec.seeds import rng_for
from twosec.settings import Settings, option

# [points, dimensions] -> [points, classes], higher for a likelier class
Scorer = Callable[[Floats], Floats]

# A class with little data gets a smaller mixture, since a Gaussian on a frame or two fits nothing else.
FRAMES_PER_GAUSSIAN = 10


@dataclass(frozen=True)
class ClassifierSettings(Settings):
    kind: str = option("nnge", "the classifier", choices=("nnge", "knn", "svm", "mlp", "vq", "gmm"))
    select_features: bool = option(False, "keep only the features that Weka's CFS chooses")
    scaling: str = option(
        "auto",
        "of each feature, when there is no LDA; auto is range for knn and svm, standard for mlp and vq",
        choices=("auto", "range", "standard", "none"),
    )
    lda_dim: int = option(0, "project on at most this many linear discriminants; 0 for no LDA", minimum=0)
    lda_shrinkage: float = option(0.01, "LDA: pull of covariances toward a sphere", minimum=1e-9, maximum=1)
    nnge_attempts: int = option(5, "nnge: boxes to try stretching over a row (Weka's -G)", minimum=1)
    nnge_bins: int = option(5, "nnge: bins for the attribute weights (Weka's -I)", minimum=1)
    neighbours: int = option(1, "knn: how many neighbours vote", minimum=1)
    kernel: str = option("linear", "svm: the kernel", choices=("linear", "rbf"))
    svm_c: float = option(1.0, "svm: the price of a margin error", minimum=1e-9, maximum=1e9)
    rbf_gamma: float = option(
        0.0, "svm: RBF's gamma; 0 for 1 / (features x variance)", minimum=0, maximum=1e9
    )
    hidden_units: tuple[int, ...] = option((128,), "mlp: the size of each hidden layer", minimum=1)
    epochs: int = option(200, "mlp: most passes over the training frames", minimum=1)
    weight_decay: float = option(0.01, "mlp: L2 penalty", minimum=0, maximum=1e9)
    codebook_size: int = option(16, "vq: most codewords a class", minimum=1)
    gmm: GmmSettings = field(default=GmmSettings(num_gauss=8))


def _train_nnge(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    from twosec.models.classifiers.nnge import train_nnge

    return train_nnge(points, labels, settings.nnge_attempts, settings.nnge_bins).scores


def _train_knn(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    """A class scores its votes past the first, less its nearest point's distance as a fraction.

    So the vote decides, distance breaks ties, and classes with no vote are still ranked.
    """
    from sklearn.metrics import euclidean_distances

    if settings.neighbours > len(points):
        raise UserError(f"--neighbours is {settings.neighbours}, but there are {len(points)} training frames")
    order = np.argsort(labels, kind="stable")
    points, labels = points[order], labels[order]
    starts = np.unique(labels, return_index=True)[1]
    norms = np.vecdot(points, points)

    def score_block(tests: Floats) -> Floats:
        distances = euclidean_distances(tests, points, Y_norm_squared=norms, squared=True)
        nearest = np.sqrt(np.minimum.reduceat(distances, starts, axis=1))
        votes = np.zeros(nearest.shape)
        if settings.neighbours > 1:
            voters = distances.argpartition(settings.neighbours - 1, axis=1)[:, : settings.neighbours]
            np.add.at(votes, (np.arange(len(tests))[:, None], labels[voters]), 1)
        farthest = np.maximum(nearest.max(axis=1, keepdims=True), 1e-300)
        return np.asarray(np.maximum(votes - 1, 0) - nearest / farthest)

    return lambda tests: np.concatenate([score_block(tests[rows]) for rows in blocks(len(tests), 128)])


def _train_svm(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    """One machine for each pair of classes. A class scores its wins, and margins break ties."""
    from sklearn.svm import SVC

    machine = SVC(C=settings.svm_c, kernel=settings.kernel, gamma=settings.rbf_gamma or "scale")
    machine.fit(points, labels)

    def score(tests: Floats) -> Floats:
        # In blocks, as every pair's margin is held at once.
        wins = np.concatenate([machine.decision_function(tests[rows]) for rows in blocks(len(tests), 2048)])
        return np.stack([-wins, wins], axis=1) if wins.ndim == 1 else wins

    return score


def _train_mlp(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    """Scores are log posteriors, floored so that one wild frame can't decide a recording."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        settings.hidden_units,
        alpha=settings.weight_decay,
        learning_rate_init=0.003,
        max_iter=settings.epochs,
        tol=1e-3,
        random_state=int(rng_for(seed, "mlp").integers(2**32)),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # --epochs is a budget
        network.fit(points.astype(np.float32), labels)
    return lambda tests: np.log(network.predict_proba(tests) + 1e-6)


def _train_vq(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    """Scores are minus the squared distance to a class's nearest codeword."""
    codebooks = [
        k_means(
            class_points, random_centres(class_points, min(settings.codebook_size, len(class_points)), rng)
        )
        for class_points, rng in _each_class(points, labels, seed)
    ]
    return lambda tests: -np.stack([nearest_centres(tests, codebook)[1] for codebook in codebooks], axis=1)


def _train_gmm(points: Floats, labels: Ints, settings: ClassifierSettings, seed: int) -> Scorer:
    """Scores are log-likelihoods."""
    return SpeakerGmms.train(
        _each_class(points, labels, seed), settings.gmm, FRAMES_PER_GAUSSIAN
    ).score_frames


def _each_class(points: Floats, labels: Ints, seed: int) -> Iterator[tuple[Floats, np.random.Generator]]:
    return ((points[labels == label], rng_for(seed, "class", label)) for label in range(labels.max() + 1))


LEARNERS: dict[str, Callable[[Floats, Ints, ClassifierSettings, int], Scorer]] = {
    "nnge": _train_nnge,
    "knn": _train_knn,
    "svm": _train_svm,
    "mlp": _train_mlp,
    "vq": _train_vq,
    "gmm": _train_gmm,
}
