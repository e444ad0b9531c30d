"""Training a Gaussian mixture by expectation maximisation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UserError
from twosec.models.gmm import Gmm, GmmStats, accumulate
from twosec.models.gmm.bank import small_e_step
from twosec.models.gmm.clustering import (
    cluster_sums,
    k_harmonic_means,
    k_means,
    nearest_centres,
    random_centres,
    spread_centres,
)
from twosec.settings import Settings, option

EStep = Callable[[Gmm, Floats], GmmStats]

# A component that explains less than this keeps its mean and variance; an estimate would be noise.
LEAST_COUNT = 1e-3

# The start only has to be roughly right, so it sees a sample of the frames.
START_FRAMES_PER_GAUSSIAN = 200
PASSES_PER_SPLIT = 4
SPLIT_DEVIATIONS = 0.5

# Up to these sizes, it is quicker to keep the frames' moments and to leave out no posterior.
SMALL_GAUSSIANS = 128
SMALL_VALUES = 2**22


@dataclass(frozen=True)
class GmmSettings(Settings):
    num_gauss: int = option(16, "Gaussians", minimum=1, maximum=16384)
    init: str = option(
        "khm", "start from k-harmonic means, k-means or binary splitting", choices=("khm", "kmeans", "split")
    )
    num_iters: int = option(100, "most EM passes", minimum=0)
    tolerance: float = option(1e-4, "stop when a pass gains fewer nats a frame", minimum=0)
    variance_floor: float = option(0.01, "least variance, as a share of the data's", minimum=1e-6, maximum=1)


def train_gmm(
    frames: Floats, settings: GmmSettings, rng: np.random.Generator, e_step: EStep = accumulate
) -> Gmm:
    """Fit [frames, dim]."""
    if len(frames) < settings.num_gauss:
        raise UserError(
            f"{len(frames)} frames are too few for {settings.num_gauss} Gaussians; "
            "give more speech, or lower --num-gauss"
        )
    overall = single_gaussian(frames)
    floor = settings.variance_floor * overall.variances[0]
    if settings.init == "split":
        gmm = start_by_splitting(frames, overall, settings.num_gauss, floor, rng, e_step)
    else:
        sample = _sample(frames, START_FRAMES_PER_GAUSSIAN * settings.num_gauss, rng)
        seed, cluster = (
            (random_centres, k_harmonic_means) if settings.init == "khm" else (spread_centres, k_means)
        )
        gmm = start_from_clusters(
            sample, overall, lambda points: cluster(points, seed(points, settings.num_gauss, rng)), floor
        )
    small = gmm.size <= SMALL_GAUSSIANS and frames.size <= SMALL_VALUES
    expect = small_e_step(frames, overall.centre) if small else lambda model: e_step(model, frames)
    return run_em(gmm, expect, floor, settings.num_iters, settings.tolerance)


def run_em(
    gmm: Gmm, expect: Callable[[Gmm], GmmStats], floor: Floats, passes: int, tolerance: float = 0.0
) -> Gmm:
    """EM from `gmm`. `expect` gathers a model's statistics, here or from many jobs."""
    previous = -np.inf
    for _ in range(passes):
        stats = expect(gmm)
        gmm = maximise(gmm, stats, floor)
        if tolerance and stats.mean_log_likelihood - previous <= tolerance:
            break
        previous = stats.mean_log_likelihood
    return gmm


def maximise(gmm: Gmm, stats: GmmStats, floor: Floats) -> Gmm:
    """The M step. `floor` is the least variance of each dimension."""
    counts = np.maximum(stats.counts, LEAST_COUNT)[:, None]
    seen = counts > LEAST_COUNT
    means = np.where(seen, stats.sums / counts, gmm.means)
    variances = np.where(seen, stats.squares / counts - means**2, gmm.variances)
    return Gmm(counts[:, 0] / counts.sum(), means, np.maximum(variances, floor))


def single_gaussian(frames: Floats) -> Gmm:
    """The frames' mean and variance. A constant dimension gets variance 1, as it has no scale of its own."""
    mean = frames.mean(axis=0, dtype=np.float64)
    if not np.isfinite(mean).all():
        raise UserError("the features hold NaN or infinite values")
    centred = (frames[rows] - mean for rows in blocks(len(frames), 4096))
    variance = sum(np.einsum("td,td->d", block, block) for block in centred) / len(frames)
    return Gmm(np.ones(1), mean[None], np.where(variance > 1e-14 * mean**2, variance, 1)[None])


def start_from_clusters(
    frames: Floats, overall: Gmm, cluster: Callable[[Floats], Floats], floor: Floats
) -> Gmm:
    """Voicebox's start: cluster the standardised frames, and make each cluster a Gaussian."""
    mean, deviation = overall.means[0], np.sqrt(overall.variances[0])
    points = ((frames - mean) / deviation).astype(np.float32)
    centres = cluster(points)
    labels, _ = nearest_centres(points, centres)
    counts = np.bincount(labels, minlength=len(centres))
    spread = (
        cluster_sums((points - centres[labels]) ** 2, labels, len(centres)) / np.maximum(counts, 1)[:, None]
    )
    weights = (counts + 1) / (len(points) + len(centres))
    return Gmm(weights, mean + centres * deviation, np.maximum(spread * deviation**2, floor))


def start_by_splitting(
    frames: Floats, gmm: Gmm, size: int, floor: Floats, rng: np.random.Generator, e_step: EStep = accumulate
) -> Gmm:
    """Double the mixture until it has `size` Gaussians, with a few passes over a sample after each split."""
    scale = gmm.variances.mean(axis=0)
    while gmm.size < size:
        gmm = _split_heaviest(gmm, min(gmm.size, size - gmm.size), scale)
        sample = _sample(frames, START_FRAMES_PER_GAUSSIAN * max(gmm.size, 32), rng)
        for _ in range(PASSES_PER_SPLIT):
            gmm = maximise(gmm, e_step(gmm, sample), floor)
    return gmm


def _split_heaviest(gmm: Gmm, count: int, scale: Floats) -> Gmm:
    """Halve each of the `count` heaviest Gaussians along its widest dimension, relative to `scale`."""
    chosen = np.argsort(-gmm.weights, kind="stable")[:count]
    widest = (gmm.variances[chosen] / scale).argmax(axis=1)
    offsets = np.zeros((count, gmm.dim))
    offsets[np.arange(count), widest] = SPLIT_DEVIATIONS * np.sqrt(gmm.variances[chosen, widest])
    weights, means = gmm.weights.copy(), gmm.means.copy()
    weights[chosen] /= 2
    means[chosen] -= offsets
    return Gmm(
        np.concatenate([weights, weights[chosen]]),
        np.vstack([means, gmm.means[chosen] + offsets]),
        np.vstack([gmm.variances, gmm.variances[chosen]]),
    )


def _sample(frames: Floats, count: int, rng: np.random.Generator) -> Floats:
    if len(frames) <= count:
        return frames
    return frames[np.sort(rng.choice(len(frames), count, replace=False))]
