"""Whether a few seconds of sound are speech, or silence, noise or music.

Speech is voiced, rises and falls with its syllables, and never holds a pitch for long. The limits lie just
outside what clean, noisy, reverberant and telephone speech does. Gain changes nothing.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twosec.arrays import Bools, Floats
from twosec.features.framing import frame_starts, resample
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.features.spectrum import SpectrumSettings, power_spectra

Kind = Literal["speech", "silence", "noise", "music"]

LEAST_SECONDS = 0.3

_RATE = 8000
_FRAMES = SpectrumSettings(
    sample_frequency=_RATE, frame_length=64, frame_shift=20, window_type="hanning", preemphasis_coefficient=0
)
_FRAMES_PER_SECOND = 50
_BINS = slice(6, 218)  # 90 to 3400 Hz
_FIRST_LEVEL_BIN = 8  # 220 Hz, above hum and rumble
_LOUD_DB = 15.0
_HELD_FRAMES = 4
_FLAT_STEP = 0.003


class Cues(NamedTuple):
    swing_db: float
    """From the quiet frames to the loud ones."""
    voiced_seconds: float
    voiced_share: float
    pitch_hz: float
    flat_share: float
    """Of the loud, voiced frames, those whose pitch is that of the frame before."""
    held: float
    """The correlation between the partials of a loud frame and those 80 ms later."""


def kind_of_sound(samples: Floats, rate: int) -> Kind:
    """For a stretch of LEAST_SECONDS to about ten seconds."""
    if samples.min() == samples.max():
        return "silence"
    centred = samples - samples.mean()
    cues = measure_cues(resample(centred / np.abs(centred).max(), rate, _RATE))
    if cues.voiced_seconds < 0.06:
        return "noise"
    # Noise under speech shrinks its swing, but hides its partials too; a room prolongs them, but not by much.
    held = cues.held / np.clip(0.025 * cues.swing_db - 0.03, 0.15, 0.66)
    flat = cues.flat_share / 0.5
    unbroken = cues.voiced_share > 0.66 + 0.015 * cues.swing_db
    if max(held, flat) > 1 or held + flat > 1.5 or unbroken or cues.pitch_hz > 550:
        return "music"
    return "noise" if cues.swing_db < 8 else "speech"


def measure_cues(samples: Floats) -> Cues:
    """Of samples at 8 kHz."""
    starts = frame_starts(len(samples), _RATE, _FRAMES)
    power = np.vstack([one.power[:, _BINS] + 1e-12 for one in power_spectra(samples, starts, _RATE, _FRAMES)])
    level = 10 * np.log10(power[:, _FIRST_LEVEL_BIN:].sum(axis=1))
    quiet, peak = np.sort(level)[np.array([10, 95]) * len(level) // 100]
    loud = level > peak - _LOUD_DB

    centres = (starts + _FRAMES.length_at(_RATE) / 2) / _RATE
    pitch = track_pitch(samples, _RATE, PitchSettings()).at(centres)
    voiced = pitch.voiced & loud
    steps = np.abs(np.diff(np.log(np.maximum(pitch.f0, 1))))[voiced[1:] & voiced[:-1]]
    return Cues(
        swing_db=float(peak - quiet),
        voiced_seconds=float(voiced.sum() / _FRAMES_PER_SECOND),
        voiced_share=float(pitch.voiced.mean()),
        pitch_hz=float(np.sort(pitch.f0[voiced])[voiced.sum() // 2]) if voiced.any() else 0.0,
        flat_share=float((steps < _FLAT_STEP).sum() / (len(steps) + 3)),  # a few frames prove little
        held=_held(power, loud),
    )


def _held(power: Floats, loud: Bools) -> float:
    compressed = np.sqrt(np.sqrt(power))
    smoother = np.hanning(15).astype(np.float32)
    envelope = sliding_window_view(compressed, len(smoother), axis=1) @ (smoother / smoother.sum())
    partials = compressed[:, len(smoother) // 2 : -(len(smoother) // 2)] - envelope
    pairs = np.flatnonzero(loud[:-_HELD_FRAMES] & loud[_HELD_FRAMES:])
    now, later = partials[pairs], partials[pairs + _HELD_FRAMES]
    return float(np.vdot(now, later) / (np.linalg.norm(now) * np.linalg.norm(later) + 1e-12))
