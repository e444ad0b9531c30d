"""Mel, linear or LPC cepstra."""

from dataclasses import dataclass

from twosec.arrays import Floats
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.system.front_ends.base import CepstralFrontEnd, Speech


@dataclass(frozen=True)
class Cepstra(CepstraSettings, CepstralFrontEnd):
    def compute(self, speech: Speech) -> Floats:
        return compute_cepstra(speech.samples, speech.rate, self)
