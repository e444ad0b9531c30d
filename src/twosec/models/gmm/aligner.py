"""GMM frame posteriors and whitened Baum-Welch statistics.

Two seconds give each Gaussian a few frames, so it matters that they are the right ones. The UBM can align
frames on their first cepstra alone, with the recording's mean removed. These alignment features tell the
phone, and little of the speaker or the channel. Statistics are then taken on whole frames, and whitened by
each Gaussian's full covariance. They have the form of `twosec.models.gmm.ubm`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.spectral.trajectories import normalise
from twosec.models.background import Background
from twosec.models.gmm import Gmm
from twosec.models.gmm.training import GmmSettings, single_gaussian, train_gmm
from twosec.models.gmm.ubm import split, statistics
from twosec.models.subspace.plda import whitener
from twosec.seeds import rng_for
from twosec.settings import Settings, option

FRAMES_PER_GAUSSIAN = 2500
EM_FRAMES_PER_GAUSSIAN = 800
EM_PASSES = 8
MEAN_GMM_GAUSSIANS = 32
LEAST_POSTERIOR = 0.02

# A covariance is drawn this far towards its diagonal, and gets this many frames of the overall variance.
SHRINKAGE = 0.1
PRIOR_FRAMES = 1.0

# A frame counts in full from this far up between a recording's pauses and its loud frames.
FULL_WEIGHT_LEVEL = 0.4


@dataclass(frozen=True)
class AlignerSettings(Settings):
    num_gauss: int = option(64, "Gaussians", minimum=1, maximum=2048)
    guide_ceps: int = option(
        10, "leading cepstra that, with their deltas, align frames; 0 for all", minimum=0
    )
    guide_means: bool = option(False, "keep the recording's mean in those alignment features")
    norm_means: bool = option(False, "remove it from the whole frames too, and with it all that the EQ says")
    refine_means: bool = option(False, "then correct that mean for the phones that happened to be said")
    pause_weight: float = option(1.0, "how much the frames of lowest c0 count", minimum=0.001, maximum=1)

    def check(self) -> None:
        if self.refine_means and not self.norm_means:
            raise UserError("--refine-means=true needs --norm-means=true")


@dataclass(frozen=True, eq=False)
class Aligner:
    mean_gmm: Gmm | None = field(metadata={"saved_as": "sounds"})
    """Of frames less their recording's mean, to refine that mean."""
    ubm: Gmm = field(metadata={"saved_as": "guide"})
    """Of the alignment features."""
    means: Floats
    """[components, dim], of whole frames."""
    whiteners: Floats
    """[components, dim, dim]"""


def train_aligner(settings: AlignerSettings, background: Background) -> Aligner:
    """From a sample of the sessions whose size follows the number of Gaussians."""
    sessions = sum(tally.sessions for tally in background.speakers.values())
    wanted = -(-FRAMES_PER_GAUSSIAN * settings.num_gauss * sessions // background.rows)
    sample = [matrix for _, matrix in background.sample_sessions(wanted, "aligner")]
    rng, mean_gmm = rng_for(background.seed, "guide"), None
    if settings.refine_means:
        mean_gmm = _train_mixture(np.concatenate([*map(normalise, sample)]), MEAN_GMM_GAUSSIANS, rng)
    views = [_view(matrix, mean_gmm, settings) for matrix in sample]
    frames, alignment, weights = map(np.concatenate, zip(*views, strict=True))
    ubm = _train_mixture(alignment, settings.num_gauss, rng)

    overall, means, covariances = single_gaussian(frames), [], []
    for posteriors in ubm.posteriors(alignment).T:
        near = np.flatnonzero(posteriors > LEAST_POSTERIOR)
        assigned, shares = frames[near], posteriors[near] * weights[near]
        count = shares.sum() + PRIOR_FRAMES
        means.append((shares @ assigned + PRIOR_FRAMES * overall.centre) / count)
        assigned -= means[-1]
        covariance = ((assigned.T * shares) @ assigned + PRIOR_FRAMES * np.diag(overall.variances[0])) / count
        covariances.append((1 - SHRINKAGE) * covariance + SHRINKAGE * np.diag(np.diag(covariance)))
    return Aligner(mean_gmm, ubm, np.array(means), whitener(np.array(covariances)).astype(np.float32))


def aligned_statistics(sessions: Sequence[Floats], aligner: Aligner, settings: AlignerSettings) -> Floats:
    """Each [frames, dim] to [sessions, components, 1 + dim]."""
    size, dim = aligner.means.shape
    stats = np.zeros((len(sessions), size, 1 + dim), np.float32)
    counts, sums = split(stats)
    for row, session in enumerate(sessions):
        frames, alignment, weights = _view(session, aligner.mean_gmm, settings)
        for block in aligner.ubm.posterior_blocks(alignment):
            shares = np.multiply(block.densities, weights[block.rows] / block.totals, out=block.densities)
            counts[row, :, 0] += shares.sum(axis=1)
            sums[row] += shares @ frames[block.rows]
    sums[:] = ((sums - counts * aligner.means).swapaxes(0, 1) @ aligner.whiteners).swapaxes(0, 1)
    return stats


class _View(NamedTuple):
    frames: Floats
    alignment: Floats
    """The features that the UBM sees."""
    weights: Floats


def _view(session: Floats, mean_gmm: Gmm | None, settings: AlignerSettings) -> _View:
    """A session's frames are cepstra from c0 on, then as many deltas."""
    centred = session if settings.guide_means and not settings.norm_means else normalise(session)
    if mean_gmm:
        centred -= _likeliest_offset(centred, mean_gmm)
    alignment = session if settings.guide_means else centred
    if count := settings.guide_ceps:
        if alignment.shape[1] % 2 or 2 * count > alignment.shape[1]:
            raise UserError(f"--guide-ceps={count} needs that many cepstra, and --features.delta-order=1")
        alignment = alignment.reshape(len(alignment), 2, -1)[:, :, :count].reshape(len(alignment), -1)
    return _View(centred if settings.norm_means else session, alignment, _weights(session[:, 0], settings))


def _likeliest_offset(frames: Floats, mean_gmm: Gmm) -> Floats:
    """[dim]: one EM step towards the constant whose removal best fits the frames to the mixture."""
    counts, sums = split(statistics([frames], mean_gmm)[0])
    return np.asarray(
        (sums / np.sqrt(mean_gmm.variances)).sum(axis=0) / (counts / mean_gmm.variances).sum(axis=0)
    )


def _weights(levels: Floats, settings: AlignerSettings) -> Floats:
    if settings.pause_weight < 1:
        quiet, loud = np.sort(levels)[[len(levels) // 20, len(levels) * 9 // 10]]
        if loud > quiet:
            return np.asarray((levels - quiet) / (FULL_WEIGHT_LEVEL * (loud - quiet))).clip(
                settings.pause_weight, 1
            )
    return np.ones(len(levels), np.float32)


def _train_mixture(frames: Floats, size: int, rng: np.random.Generator) -> Gmm:
    step = max(len(frames) // (EM_FRAMES_PER_GAUSSIAN * size), 1)
    return train_gmm(frames[::step], GmmSettings(size, "split", EM_PASSES, tolerance=0), rng)
