"""Pitch as features, on the same frames as cepstra and NRD."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.features.framing import FrameSettings, frame_starts, resample
from twosec.features.pitch import PitchSettings, PitchTrack, track_pitch


@dataclass(frozen=True)
class PitchFeatureSettings(PitchSettings, FrameSettings):
    """Frames only say where to look: the analysis window is centred on each, and has its own length."""


def compute_pitch(
    samples: Floats, rate: int, settings: PitchFeatureSettings, spans: Floats | None = None
) -> Floats:
    """[frames, 2]: the natural log of the pitch in Hz, and periodicity. Both are 0 in an unvoiced frame."""
    analysis_rate = settings.rate_for(rate)
    _, track = pitch_of_frames(resample(samples, rate, analysis_rate), analysis_rate, settings, spans)
    return np.stack([np.log(np.maximum(track.f0, 1)), track.periodicity], axis=1)


def pitch_of_frames(
    samples: Floats, rate: int, settings: PitchFeatureSettings, spans: Floats | None
) -> tuple[Ints, PitchTrack]:
    """The sample at the centre of each frame, and the pitch there."""
    centres = frame_starts(len(samples), rate, settings, spans) + settings.length_at(rate) // 2
    return centres, track_pitch(samples, rate, settings).at(centres / rate)
