"""Vector quantisation: a k-means codebook for each speaker, scored by mean distortion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.models.backends.base import Backend
from twosec.models.background import Background
from twosec.models.gmm.clustering import k_means, nearest_centres, spread_centres
from twosec.models.gmm.training import single_gaussian
from twosec.seeds import rng_for
from twosec.settings import Settings, option

SCALE_FRAMES = 50_000


@dataclass(frozen=True)
class VqSettings(Settings):
    codebook_size: int = option(64, "codewords a speaker", minimum=1)


@dataclass(frozen=True, eq=False)
class Vq(Backend):
    settings: VqSettings
    seed: int
    mean: Floats
    deviation: Floats
    """Of the background, so that every dimension counts alike in a distance."""

    @classmethod
    def train(cls, settings: VqSettings, background: Background) -> Self:
        overall = single_gaussian(background.sample_rows(SCALE_FRAMES))
        return cls(settings, background.seed, overall.means[0], np.sqrt(overall.variances[0]))

    def enroll(self, sessions: Sequence[Floats]) -> Floats:
        points, size = np.concatenate([*self.prepare(sessions)]), self.settings.codebook_size
        if len(points) < size:
            raise UnusableAudio(f"{len(points)} frames are too few for {size} codewords")
        return k_means(points, spread_centres(points, size, rng_for(self.seed, "enroll"))).ravel()

    def prepare(self, tests: Sequence[Floats]) -> Iterable[Floats]:
        return (((frames - self.mean) / self.deviation).astype(np.float32) for frames in tests)

    def score(self, models: Floats, tests: Sequence[Floats]) -> Floats:
        points, lengths = np.concatenate(tests), np.array([len(test) for test in tests])
        codebooks = models.reshape(len(models), self.settings.codebook_size, -1)
        distances = (
            np.sqrt(nearest_centres(points, codebook)[1], dtype=np.float64) for codebook in codebooks
        )
        return np.asarray(
            -np.array([np.add.reduceat(by_frame, np.cumsum(lengths) - lengths) for by_frame in distances])
            / lengths
        )
