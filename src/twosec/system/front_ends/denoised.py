"""Cepstra after noise subtraction and masking."""

from dataclasses import dataclass

from twosec.arrays import Floats
from twosec.features.spectral.denoising import DenoisedSettings, compute_denoised_cepstra
from twosec.system.front_ends.base import CepstralFrontEnd, Speech


@dataclass(frozen=True)
class Denoised(DenoisedSettings, CepstralFrontEnd):
    def compute(self, speech: Speech) -> Floats:
        return compute_denoised_cepstra(speech.samples, speech.rate, self)
