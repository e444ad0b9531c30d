"""The universal background model, and an utterance's statistics under it.

Statistics are one float32 matrix [components, 1 + dim]: each Gaussian's count, then its sum of frames,
centred and whitened so that a Gaussian's frames have mean 0 and variance 1. Leading axes stack utterances.
"""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UserError
from twosec.models.background import SESSIONS_PER_BLOCK, Background, Session, batches
from twosec.models.gmm import FLOAT32_FRAMES, Gmm, GmmStats, accumulate, accumulate_dense
from twosec.models.gmm.training import (
    PASSES_PER_SPLIT,
    START_FRAMES_PER_GAUSSIAN,
    EStep,
    GmmSettings,
    run_em,
    single_gaussian,
    train_gmm,
)
from twosec.seeds import rng_for
from twosec.settings import Settings, option

# Below this many densities (frames times Gaussians, over all passes), loading Numba costs more than it saves.
DENSE_WORK = 2e8


@dataclass(frozen=True)
class UbmSettings(Settings):
    num_gauss: int = option(256, "Gaussians", minimum=1, maximum=16384)
    num_iters: int = option(4, "EM passes over all the background, after a start on a sample", minimum=0)
    subsample: int = option(2, "those passes take one frame in this many", minimum=1)
    variance_floor: float = option(0.01, "least variance, as a share of the data's", minimum=1e-6, maximum=1)
    balance_sexes: bool = option(
        False, "train half the Gaussians on each sex, and give the halves equal weight"
    )

    def check(self) -> None:
        if self.balance_sexes and self.num_gauss % 2:
            raise UserError("--balance-sexes needs an even --num-gauss")


def train_ubm(background: Background, settings: UbmSettings) -> Gmm:
    from concurrent.futures import ThreadPoolExecutor

    if settings.balance_sexes:
        return _train_by_sex(background, settings)
    sample = background.sample_rows(START_FRAMES_PER_GAUSSIAN * max(settings.num_gauss, 32))
    start = GmmSettings(settings.num_gauss, "split", num_iters=0, variance_floor=settings.variance_floor)
    frames = PASSES_PER_SPLIT * len(sample) + background.rows * settings.num_iters / settings.subsample
    e_step = accumulate_dense if frames * settings.num_gauss < DENSE_WORK else accumulate
    with ThreadPoolExecutor(background.threads) as pool:

        def threaded(gmm: Gmm, frames: Floats) -> GmmStats:
            parts = (frames[rows] for rows in blocks(len(frames), FLOAT32_FRAMES))
            return reduce(operator.add, pool.map(partial(e_step, gmm), parts))

        first = train_gmm(sample, start, rng_for(background.seed, "ubm"), threaded)
    return run_em(
        first,
        lambda gmm: background.total(_accumulate_ubm, gmm=gmm, subsample=settings.subsample, e_step=e_step),
        settings.variance_floor * single_gaussian(sample).variances[0],
        settings.num_iters,
    )


def statistics(sessions: Sequence[Floats], ubm: Gmm) -> Floats:
    """Each [frames, dim] to [sessions, components, 1 + dim]."""
    stats = np.zeros((len(sessions), ubm.size, 1 + ubm.dim), np.float32)
    for session_stats, frames in zip(stats, sessions, strict=True):
        for block in ubm.posterior_blocks(frames):
            session_stats += block.densities @ (block.moments[:, : 1 + ubm.dim] / block.totals[:, None])
    counts, sums = split(stats)
    sums -= counts * (ubm.means - ubm.centre).astype(np.float32)
    sums /= np.sqrt(ubm.variances, dtype=np.float32)
    return stats


def split(stats: Floats) -> tuple[Floats, Floats]:
    """Views of the counts [..., components, 1] and the sums [..., components, dim]."""
    return stats[..., :1], stats[..., 1:]


def map_offsets(stats: Floats, relevance: float) -> Floats:
    """[..., components, dim]: how far MAP adaptation moves each mean, in standard deviations."""
    counts, sums = split(stats)
    return sums / (counts + relevance)


def remove_offsets(stats: Floats, offsets: Floats) -> Floats:
    """The statistics as they would be had each Gaussian's frames been moved back by its offset."""
    counts, sums = split(stats)
    return np.concatenate([counts, sums - counts * offsets], axis=-1)


def discounted(stats: Floats, relevance: float) -> Floats:
    """What the statistics still say about a subspace when each mean may also move by relevance MAP."""
    return stats * (relevance / (stats[..., :1] + relevance))


def _train_by_sex(background: Background, settings: UbmSettings) -> Gmm:
    half = replace(settings, num_gauss=settings.num_gauss // 2, balance_sexes=False)
    try:
        female, male = (train_ubm(background.where(sex=sex), half) for sex in "fm")
    except UserError as error:
        raise UserError(f"--balance-sexes needs both sexes in the background's spk2gender: {error}") from None
    return Gmm(
        np.concatenate([female.weights, male.weights]) / 2,
        np.vstack([female.means, male.means]),
        np.vstack([female.variances, male.variances]),
    )


def _accumulate_ubm(sessions: Iterable[Session], gmm: Gmm, subsample: int, e_step: EStep) -> GmmStats:
    total = e_step(gmm, np.empty((0, gmm.dim), np.float32))
    for batch in batches(sessions, SESSIONS_PER_BLOCK):
        total += e_step(gmm, np.concatenate([matrix[::subsample] for _, matrix in batch]))
    return total
