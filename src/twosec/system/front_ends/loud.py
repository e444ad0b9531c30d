"""Denoised cepstra of the loudest frames: on a call, the others hold more noise than voice."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.features.spectral.denoising import DenoisedSettings, compute_denoised_cepstra
from twosec.settings import option
from twosec.system.front_ends.base import CepstralFrontEnd, Speech


@dataclass(frozen=True)
class Loud(DenoisedSettings, CepstralFrontEnd):
    first_cep: int = option(0, "c0 tells which frames are loud", choices=(0,))
    keep: float = option(0.7, "share of the frames to keep", minimum=0.01, maximum=1)

    def compute(self, speech: Speech) -> Floats:
        frames = compute_denoised_cepstra(speech.samples, speech.rate, self)
        return frames[np.sort(np.argsort(frames[:, 0])[int((1 - self.keep) * len(frames)) :])]
