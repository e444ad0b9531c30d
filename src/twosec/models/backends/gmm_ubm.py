"""GMM-UBM: MAP adaptation of the means, and the mean log-likelihood ratio over each frame's top Gaussians."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.models.background import Background
from twosec.models.gmm import Gmm, exponentiate
from twosec.models.gmm.backend import DiagonalUbmBackend
from twosec.models.gmm.ubm import UbmSettings, map_offsets, statistics
from twosec.settings import Settings, option

BLOCK_FRAMES = 4096


@dataclass(frozen=True)
class GmmUbmSettings(Settings):
    ubm: UbmSettings = field(default_factory=UbmSettings)
    relevance: float = option(8.0, "frames that move a mean half way", minimum=1e-3)
    top_c: int = option(5, "Gaussians scored for each frame: the UBM's likeliest", minimum=1)


@dataclass(frozen=True, eq=False)
class GmmUbm(DiagonalUbmBackend):
    """A model is the offsets of its means from the UBM's, in standard deviations."""

    settings: GmmUbmSettings
    ubm: Gmm

    @classmethod
    def train_with(cls, ubm: Gmm, settings: GmmUbmSettings, background: Background) -> Self:
        return cls(settings, ubm)

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        stats = statistics(sessions, self.ubm).sum(axis=0)
        return map_offsets(stats, self.settings.relevance).ravel()

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        offsets = np.ascontiguousarray(models.reshape(len(models), self.ubm.size, -1).transpose(1, 2, 0))
        penalties = 0.5 * np.einsum("cdm,cdm->cm", offsets, offsets)
        frames, lengths = np.concatenate(tests), np.array([len(test) for test in tests])
        owners, totals = np.repeat(np.arange(len(tests)), lengths), np.zeros((len(tests), len(models)))
        for rows in blocks(len(frames), BLOCK_FRAMES):
            present, first_rows = np.unique(owners[rows], return_index=True)
            totals[present] += np.add.reduceat(self._ratios(frames[rows], offsets, penalties), first_rows)
        return np.asarray(totals.T / lengths)

    def _ratios(self, frames: Floats, offsets: Floats, penalties: Floats) -> Floats:
        """[frames, models]. Frames that share a Gaussian meet all the models in one matrix product."""
        densities, count = self.ubm.component_log_likelihoods(frames), min(self.settings.top_c, self.ubm.size)
        top = np.argpartition(densities, -count, axis=1)[:, -count:]
        best = np.take_along_axis(densities, top, axis=1).T
        shares = (best - exponentiate(best.copy())[1]).ravel()
        gaussians = top.T.ravel()
        order = np.argsort(gaussians, kind="stable")
        used, starts = np.unique(gaussians[order], return_index=True)
        terms = np.empty((len(gaussians), offsets.shape[2]), np.float32)
        for gaussian, places in zip(used, np.split(order, starts[1:]), strict=True):
            white = (frames[places % len(frames)] - self.ubm.means[gaussian]) / np.sqrt(
                self.ubm.variances[gaussian]
            )
            terms[places] = white.astype(np.float32) @ offsets[gaussian] - penalties[gaussian]
        terms += shares[:, None]
        return exponentiate(terms.reshape(count, len(frames), -1))[1]
