"""The glottal flow in voiced frames. Its options are those of steps/compute_glottal.py."""

from dataclasses import dataclass

from twosec.arrays import Floats
from twosec.features.glottal import GlottalSettings, compute_glottal
from twosec.features.joining import join_features
from twosec.system.front_ends.base import FrontEnd, Speech


@dataclass(frozen=True)
class Glottal(GlottalSettings, FrontEnd):
    def compute(self, speech: Speech) -> Floats:
        return join_features([compute_glottal(speech.samples, speech.rate, self)])
