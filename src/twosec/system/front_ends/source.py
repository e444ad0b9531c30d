"""The glottal source in voiced frames: pitch, and the pulse's shape as NRD gives it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twosec.arrays import Floats
from twosec.features.framing import FrameSettings
from twosec.features.nrd import NrdSettings, measure_nrd
from twosec.features.pitch.features import pitch_of_frames
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.settings import option
from twosec.system.front_ends.base import FrontEnd, Speech

# The first blocks of NRD's bands hold the vowel too, which the cepstra tell better.
TRACT_BLOCKS = 2
MIDDLE_PITCH_HZ = 150


@dataclass(frozen=True)
class Source(CepstraSettings, FrontEnd):
    num_bands: int = option(10, "NRD bands; each gives 5 features", minimum=1, maximum=100)

    @cached_property
    def _nrd(self) -> NrdSettings:
        framing = {name: getattr(self, name) for name in vars(FrameSettings())}
        # The nearest bin is quicker, and is what stored models of this front end were trained on.
        return NrdSettings(**framing, num_bands=self.num_bands, interpolate=False)

    def compute(self, speech: Speech) -> Floats:
        """The cepstra, log pitch and NRD. A whisper gets one frame, with 0 for what can't be measured."""
        cepstra = compute_cepstra(speech.samples, speech.rate, self)
        centres, track = pitch_of_frames(speech.samples, speech.rate, self._nrd, None)
        nrd = measure_nrd(speech.samples, speech.rate, centres, track, self._nrd)
        log_pitch = np.log(np.where(track.voiced, track.f0 / MIDDLE_PITCH_HZ, 1), dtype=np.float32)
        frames = np.column_stack([cepstra, log_pitch, nrd[:, TRACT_BLOCKS * self.num_bands :]])
        return frames[track.voiced] if track.voiced.any() else frames.mean(axis=0, keepdims=True)
