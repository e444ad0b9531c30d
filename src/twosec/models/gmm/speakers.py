"""One GMM for each speaker, trained on that speaker's frames alone: the thesis's recogniser."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.models.gmm import Gmm
from twosec.models.gmm.bank import score_gmms
from twosec.models.gmm.training import GmmSettings, train_gmm


@dataclass(frozen=True, eq=False)
class SpeakerGmms:
    gmms: Sequence[Gmm]

    @classmethod
    def train(
        cls,
        speakers: Iterable[tuple[Floats, np.random.Generator]],
        settings: GmmSettings,
        frames_per_gaussian: int = 0,
    ) -> Self:
        """From each speaker's [frames, dim], and the generator that starts their GMM.

        With `frames_per_gaussian`, a speaker with little speech gets a smaller GMM instead of an error.
        """
        gmms = []
        for frames, rng in speakers:
            size = settings.num_gauss
            if frames_per_gaussian:
                size = min(size, max(len(frames) // frames_per_gaussian, 1))
            if len(frames) < size:
                raise UnusableAudio(f"{len(frames)} frames are too few for {size} Gaussians")
            gmms.append(train_gmm(frames, replace(settings, num_gauss=size), rng))
        return cls(gmms)

    @classmethod
    def from_array(cls, array: Floats) -> Self:
        return cls([Gmm(rows[:, 0], *np.hsplit(rows[:, 1:], 2)) for rows in array])

    def as_array(self) -> Floats:
        """The stored form of GMMs of one size: [speakers, gaussians, weight + means + variances]."""
        return np.array([np.column_stack([gmm.weights, gmm.means, gmm.variances]) for gmm in self.gmms])

    def score(self, tests: Sequence[Floats]) -> Floats:
        """[tests, speakers]: each test's mean log-likelihood a frame."""
        return score_gmms(self.gmms, tests)

    def score_frames(self, frames: Floats) -> Floats:
        """[frames, speakers]: log-likelihoods."""
        return np.stack([gmm.log_likelihoods(frames) for gmm in self.gmms], axis=1)
