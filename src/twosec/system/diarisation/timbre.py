"""Cepstra and NRD as a small GMM of the recording itself sees them. It needs no background data.

Trained on plain frames, such a GMM would give each speaker Gaussians of their own, and hide what tells them
apart. So it is trained on frames less their running mean, which leaves the phones. The covariances of those
frames whiten the plain ones, whose offsets then hold the speaker, their handset and their place in the room.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Bools, Floats
from twosec.features.nrd import NrdSettings, measure_nrd
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.vad.spans import FRAMES_PER_SECOND
from twosec.models.gmm import Gmm, accumulate_dense
from twosec.models.gmm.training import run_em, single_gaussian, start_by_splitting
from twosec.seeds import rng_for
from twosec.system.diarisation.activity import Activity

GAUSSIANS = 6
ALIGNMENT_CEPSTRA = 8
RUNNING_MEAN_REACH = 100
NRD_BANDS = 6
EM_PASSES = 4
EM_FLOOR_SHARE = 0.01
# Each Gaussian's covariance gets this many frames of the pooled one.
PRIOR_FRAMES = 300
VARIANCE_FLOOR = 1e-3


class Frames(NamedTuple):
    """Each has a row for every frame of the activity."""

    features: Floats
    local: Floats
    """The features less their running mean."""
    alignment: Floats
    audible: Bools

    def audible_only(self) -> "Frames":
        return Frames._make(field[self.audible] for field in self)


def compute_frames(samples: Floats, rate: int, activity: Activity) -> Frames:
    is_wideband, rows = rate > 8000, np.arange(len(activity.speech))
    settings = CepstraSettings(
        sample_frequency=rate,
        frame_length=30,
        snip_edges=False,
        window_type="hamming",
        num_mel_bins=48 if is_wideband else 32,
        low_freq=60,
        high_freq=-200,
        num_ceps=28 if is_wideband else 20,
        use_energy=False,
        cepstral_lifter=0,
        delta_order=1,
    )
    cepstra, deltas = np.hsplit(compute_cepstra(samples, rate, settings).take(rows, axis=0, mode="clip"), 2)
    centres = (2 * rows + 1) * rate // (2 * FRAMES_PER_SECOND)
    nrd_settings = NrdSettings(sample_frequency=rate, num_bands=NRD_BANDS, normalise_polarity=False)
    # The first two blocks of NRD's bands follow the vowel more than the speaker.
    nrd = measure_nrd(samples, rate, centres, activity.pitch, nrd_settings)[:, 2 * NRD_BANDS :]
    features, weights = np.hstack([cepstra, nrd]), activity.audible[:, None] + 1e-3
    means = running_sums(features * weights, RUNNING_MEAN_REACH) / running_sums(weights, RUNNING_MEAN_REACH)
    local = (features - means).astype(np.float32)
    features[:, 0] = local[:, 0]  # or a speaker who turns away from the microphone would be another
    alignment = np.hstack([local[:, :ALIGNMENT_CEPSTRA], deltas[:, :ALIGNMENT_CEPSTRA]])
    return Frames(features, local, alignment, activity.audible)


def running_sums(values: Floats, reach: int) -> Floats:
    """Each row's sum with the rows within `reach` of it."""
    padding = [(reach + 1, reach)] + [(0, 0)] * (values.ndim - 1)
    sums = np.cumsum(np.pad(values, padding), axis=0)
    return np.asarray(sums[2 * reach + 1 :] - sums[: len(values)])


def _train_aligner(frames: Floats) -> Gmm:
    """`train_gmm` would load a compiled loop, which takes longer than diarising a few minutes does."""
    overall = single_gaussian(frames)
    floor = EM_FLOOR_SHARE * overall.variances[0]
    gmm = start_by_splitting(frames, overall, GAUSSIANS, floor, rng_for(0, "timbre"), accumulate_dense)
    return run_em(gmm, lambda model: accumulate_dense(model, frames), floor, EM_PASSES)


@dataclass(frozen=True, eq=False)
class TimbreModel:
    gmm: Gmm
    means: Floats
    """[components, dim]"""
    whiteners: Floats
    """[components, dim, dim]"""

    @classmethod
    def train(cls, sample: Sequence[Frames]) -> Self:
        """On audible frames."""
        features, local, alignment, _ = map(np.concatenate, zip(*sample, strict=True))
        gmm = _train_aligner(alignment[::3])
        posteriors = gmm.posteriors(alignment)
        counts, scatters = posteriors.sum(axis=0)[:, None] + 1e-3, []
        for shares, mean in zip(posteriors.T, posteriors.T @ local / counts, strict=True):
            residuals = local - mean
            scatters.append((residuals.T * shares) @ residuals)
        prior = PRIOR_FRAMES * np.array(scatters, np.float64).sum(axis=0) / len(local)
        covariances = (prior + scatters) / (counts[:, None] + PRIOR_FRAMES)
        factors = np.linalg.cholesky(covariances + VARIANCE_FLOOR * np.eye(len(prior)))
        return cls(gmm, posteriors.T @ features / counts, np.linalg.inv(factors).mT.astype(np.float32))

    def statistics(self, frames: Frames, step: int) -> Floats:
        """[steps, components, 1 + dim] of each `step` frames, in the form of `twosec.models.gmm.ubm`."""
        posteriors, features = (
            np.pad(values, [(0, -len(values) % step), (0, 0)]).reshape(-1, step, values.shape[1])
            for values in (self.gmm.posteriors(frames.alignment) * frames.audible[:, None], frames.features)
        )
        counts = posteriors.sum(axis=1)[:, :, None]
        sums = (posteriors.mT @ features - counts * self.means).swapaxes(0, 1) @ self.whiteners
        return np.concatenate([counts, sums.swapaxes(0, 1)], axis=2)
