"""Models with known parameters, and data drawn from them."""

import numpy as np
from sklearn.mixture import GaussianMixture

from twosec.models.background import Background, Label, Session
from twosec.models.gmm import Gmm


def random_gmm(rng, size=5, dim=4, spread=3.0):
    return Gmm(
        rng.dirichlet(np.full(size, 9)), rng.normal(0, spread, (size, dim)), rng.uniform(0.5, 2, (size, dim))
    )


def shifted(gmm, offsets):
    """With its means moved by [components, dim] standard deviations."""
    return Gmm(gmm.weights, gmm.means + offsets * np.sqrt(gmm.variances), gmm.variances)


def draw(gmm, count, rng):
    which = rng.choice(gmm.size, count, p=gmm.weights)
    return rng.normal(gmm.means[which], np.sqrt(gmm.variances[which])).astype(np.float32)


def in_sklearn(gmm):
    peer = GaussianMixture(gmm.size, covariance_type="diag")
    peer.weights_, peer.means_, peer.precisions_cholesky_ = gmm.weights, gmm.means, gmm.variances**-0.5
    return peer


def statistics_with_offsets(offsets, rng, frames=20):
    """Of utterances whose means are moved by [n, components, dim], with about `frames` for each Gaussian."""
    counts = 0.1 + rng.gamma(2, frames / 2, (*offsets.shape[:2], 1))
    return np.dstack([counts, rng.normal(counts * offsets, np.sqrt(counts))]).astype(np.float32)


def as_background(speakers, shards=1):
    """Each speaker is a sequence of matrices. Speakers are female and male by turns."""
    parts = [[] for _ in range(shards)]
    for number, matrices in enumerate(speakers):
        name = f"s{number}"
        parts[number * shards // len(speakers)] += [
            Session(Label(f"{name}-{place}", name, name, f"{name}-{place}", sex="fm"[number % 2]), matrix)
            for place, matrix in enumerate(matrices)
        ]
    return Background(parts)
