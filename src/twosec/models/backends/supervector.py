"""The cosine between MAP supervectors, after eigenchannels are removed. It is the back end of `best`.

Two seconds give each Gaussian a few frames, so it matters that they are the right ones. Here a small mixture
sorts the frames by their first cepstra alone, with the recording's mean removed: that tells the sound, and
little of the speaker or the channel. The statistics are then taken on the whole frames, and whitened by each
Gaussian's full covariance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.trajectories import normalise
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm_training import GmmSettings, single_gaussian, train_gmm
from twosec.models.plda import whitener
from twosec.models.subspace import Subspace, train_subspace, within_speakers
from twosec.models.ubm import map_offsets, split
from twosec.models.vector_scoring import unit_length
from twosec.seeds import rng_for
from twosec.settings import Settings, option

FRAMES_PER_GAUSSIAN = 2500
EM_FRAMES_PER_GAUSSIAN = 800
EM_PASSES = 8
LEAST_POSTERIOR = 0.02

# A covariance is drawn this far towards its diagonal, and gets this many frames of the overall variance.
SHRINKAGE = 0.1
PRIOR_FRAMES = 1.0


@dataclass(frozen=True)
class SupervectorSettings(Settings):
    num_gauss: int = option(64, "Gaussians", minimum=1, maximum=2048)
    guide_ceps: int = option(
        10, "leading cepstra that, with their deltas, sort the frames; 0 for all", minimum=0
    )
    guide_means: bool = option(False, "keep the recording's mean in them")
    norm_means: bool = option(False, "remove it from the whole frames too, and with it all that the EQ says")
    channel_rank: int = option(40, "eigenchannels; 0 for none", minimum=0)
    relevance: float = option(3.0, "frames that move a mean half way", minimum=1e-3)
    enroll_relevance: float = option(0.0, "the same for a speaker's model; 0 is --relevance", minimum=0)


@dataclass(frozen=True, eq=False)
class Aligner:
    guide: Gmm
    means: Floats
    """[components, dim], of whole frames."""
    whiteners: Floats
    """[components, dim, dim]"""


@dataclass(frozen=True, eq=False)
class Supervector(Backend):
    settings: SupervectorSettings
    aligner: Aligner
    channels: Subspace

    @classmethod
    def train(cls, settings: SupervectorSettings, background: Background) -> Self:
        aligner = _train_aligner(settings, background)
        stats = background.convert(_statistics, aligner=aligner, settings=settings)
        channels = train_subspace(
            stats, aligner.guide.weights, within_speakers, settings.channel_rank, passes=0
        )
        return cls(settings, aligner, channels)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        pooled = self._compensated(sessions).sum(axis=0, keepdims=True)
        return self._supervectors(pooled, self.settings.enroll_relevance or self.settings.relevance).ravel()

    def prepare(self, tests: Sequence[Floats]) -> list[Floats]:
        return list(self._supervectors(self._compensated(tests), self.settings.relevance)[:, None])

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        return models @ np.vstack(tests).T

    def _compensated(self, sessions: Sequence[Floats]) -> Floats:
        stats = _statistics(sessions, self.aligner, self.settings)
        return self.channels.removed_from(stats, self.settings.relevance)

    def _supervectors(self, stats: Floats, relevance: float) -> Floats:
        scales = (self.aligner.guide.weights**0.25).astype(np.float32)[:, None]
        return unit_length((map_offsets(stats, relevance) * scales).reshape(len(stats), -1))


def _frames_and_guide(frames: Floats, settings: SupervectorSettings) -> tuple[Floats, Floats]:
    """The frames to gather, and their columns that sort them. Frames are cepstra, then as many deltas."""
    guide = frames
    if count := settings.guide_ceps:
        if frames.shape[1] % 2 or 2 * count > frames.shape[1]:
            raise UserError(
                f"--guide-ceps={count} needs that many cepstra or more, and --features.delta-order=1"
            )
        guide = frames.reshape(len(frames), 2, -1)[:, :, :count].reshape(len(frames), -1)
    return normalise(frames) if settings.norm_means else frames, guide if settings.guide_means else normalise(
        guide
    )


def _train_aligner(settings: SupervectorSettings, background: Background) -> Aligner:
    sessions = sum(tally.sessions for tally in background.speakers.values())
    wanted = -(-FRAMES_PER_GAUSSIAN * settings.num_gauss * sessions // background.rows)
    sample = [matrix for _, matrix in background.sample_sessions(wanted, "aligner")]
    frames, guides = map(
        np.concatenate, zip(*(_frames_and_guide(matrix, settings) for matrix in sample), strict=True)
    )
    step = max(len(guides) // (EM_FRAMES_PER_GAUSSIAN * settings.num_gauss), 1)
    mixture = GmmSettings(settings.num_gauss, "split", EM_PASSES, tolerance=0)
    guide = train_gmm(guides[::step], mixture, rng_for(background.seed, "guide"))

    overall, means, covariances = single_gaussian(frames), [], []
    for shares in guide.posteriors(guides).T:
        near = np.flatnonzero(shares > LEAST_POSTERIOR)
        weights, count = shares[near], shares[near].sum() + PRIOR_FRAMES
        means.append((weights @ frames[near] + PRIOR_FRAMES * overall.centre) / count)
        centred = frames[near] - means[-1]
        covariance = ((centred.T * weights) @ centred + PRIOR_FRAMES * np.diag(overall.variances[0])) / count
        covariances.append((1 - SHRINKAGE) * covariance + SHRINKAGE * np.diag(np.diag(covariance)))
    return Aligner(guide, np.array(means), whitener(np.array(covariances)).astype(np.float32))


def _statistics(sessions: Sequence[Floats], aligner: Aligner, settings: SupervectorSettings) -> Floats:
    size, dim = aligner.means.shape
    stats = np.zeros((len(sessions), size, 1 + dim), np.float32)
    counts, sums = split(stats)
    for row, session in enumerate(sessions):
        frames, guide = _frames_and_guide(session, settings)
        for block in aligner.guide.posterior_blocks(guide):
            posteriors = np.divide(block.densities, block.totals, out=block.densities)
            counts[row, :, 0] += posteriors.sum(axis=1)
            sums[row] += posteriors @ frames[block.rows]
    sums[:] = ((sums - counts * aligner.means).swapaxes(0, 1) @ aligner.whiteners).swapaxes(0, 1)
    return stats
