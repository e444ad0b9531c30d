"""NRD, the phase features, of voiced frames. Its options are those of steps/compute_nrd.py."""

from dataclasses import dataclass
from typing import ClassVar

from twosec.arrays import Floats
from twosec.errors import UnusableAudio
from twosec.features.nrd import NrdSettings, measure_nrd
from twosec.features.pitch.features import pitch_of_frames
from twosec.system.front_ends.base import FrontEnd, Speech


@dataclass(frozen=True)
class Nrd(NrdSettings, FrontEnd):
    conf_options: ClassVar[dict[str, str]] = {"nrd": "config"}

    def compute(self, speech: Speech) -> Floats:
        centres, track = pitch_of_frames(speech.samples, speech.rate, self, None)
        if not track.voiced.any():
            raise UnusableAudio("it has no voiced frame, and so no NRD")
        return measure_nrd(speech.samples, speech.rate, centres, track, self)[track.voiced]
