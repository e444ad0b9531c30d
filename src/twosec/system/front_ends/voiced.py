"""Pitch with a few cepstra, in the most strongly voiced frames: what is left of a voice in loud noise."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.features.pitch.harmonic_comb import comb_pitch
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.features.spectral.trajectories import append_deltas
from twosec.settings import option
from twosec.system.front_ends.base import CepstralFrontEnd, Speech

# A faster change of log pitch from frame to frame is a tracking error.
GREATEST_SLOPE = 0.1


@dataclass(frozen=True)
class Voiced(CepstraSettings, CepstralFrontEnd):
    keep: float = option(0.5, "share of the frames to keep", minimum=0.01, maximum=1)

    def compute(self, speech: Speech) -> Floats:
        """The cepstra, log pitch, its slope, and the strength of its harmonics."""
        log_pitch, strength = comb_pitch(speech.samples, speech.rate, self)
        slope = append_deltas(log_pitch[:, None], (1,))[:, 1].clip(-GREATEST_SLOPE, GREATEST_SLOPE)
        frames = np.column_stack(
            [compute_cepstra(speech.samples, speech.rate, self), log_pitch, slope, strength]
        )
        return frames[np.sort(np.argsort(strength)[int((1 - self.keep) * len(frames)) :])]
