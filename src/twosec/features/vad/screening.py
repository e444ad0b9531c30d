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
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra

Kind = Literal["speech", "silence", "noise", "music"]

LEAST_SECONDS = 0.5

_RATE = 8000
_FRAMES = SpectrumSettings(
    sample_frequency=_RATE, frame_length=64, frame_shift=20, window_type="hanning", preemphasis_coefficient=0
)
_FRAMES_PER_SECOND = 50
_BINS = slice(6, 218)  # 90 to 3400 Hz
_FIRST_LEVEL_BIN = 8  # 220 Hz, above hum and rumble
_LOUD_DB = 15.0
_HELD_FRAMES = 4
_SYLLABLE_FRAMES = 8
_BAND_BINS = 32
_HIGHEST_VOICE_HZ = 600  # above lie whistles, and the odd "s"
_FLAT_STEP = 0.003


class Cues(NamedTuple):
    swing_db: float
    """From the quiet frames to the loud ones."""
    voiced_seconds: float
    voiced_share: float
    flat_share: float
    """Of the loud, voiced frames, those whose pitch is that of the frame before."""
    held: float
    """The correlation between the partials of a loud frame and those 80 ms later."""
    change_db: float
    """How far the spectrum moves in 160 ms, at the median loud frame."""


def kind_of_sound(samples: Floats, rate: int) -> Kind:
    """For a stretch of LEAST_SECONDS to about ten seconds."""
    if samples.min() == samples.max():
        return "silence"
    centred = samples - samples.mean()
    cues = measure_cues(resample(centred / np.abs(centred).max(), rate, _RATE))
    if _is_musical(cues):
        return "music" if cues.voiced_share > 0.1 else "noise"
    return "speech" if cues.voiced_seconds > 0.05 and cues.swing_db > 8 else "noise"


def _is_musical(cues: Cues) -> bool:
    """Noise over speech shrinks its swing and its change, but hides its partials too, so the limits slide."""
    swing, change = cues.swing_db, cues.change_db
    return (
        cues.held > min(max(0.025 * swing - 0.02, 0.15), 0.25 + 0.045 * change, 0.75)  # notes
        or cues.flat_share > min(0.3 + 0.02 * change, 0.55)  # a melody
        or change < min(0.2 * (swing - 10), 6)  # one sung vowel, vibrato and all
        or cues.voiced_share > 0.66 + 0.015 * swing  # no consonants and no breath
    )


def measure_cues(samples: Floats) -> Cues:
    """Of samples at 8 kHz."""
    starts = frame_starts(len(samples), _RATE, _FRAMES)
    power = np.vstack(
        [block.power[:, _BINS] + 1e-12 for block in power_spectra(samples, starts, _RATE, _FRAMES)]
    )
    level = 10 * np.log10(power[:, _FIRST_LEVEL_BIN:].sum(axis=1))
    quiet, peak = np.sort(level)[np.array([10, 95]) * len(level) // 100]
    loud = level > peak - _LOUD_DB

    centres = (starts + _FRAMES.length_at(_RATE) / 2) / _RATE
    pitch = track_pitch(samples, _RATE, PitchSettings()).at(centres)
    voiced = pitch.voiced & loud & (pitch.f0 < _HIGHEST_VOICE_HZ)
    steps = np.abs(np.diff(np.log(np.maximum(pitch.f0, 1))))[voiced[1:] & voiced[:-1]]
    envelope, partials = _split_spectra(power)
    return Cues(
        swing_db=float(peak - quiet),
        voiced_seconds=float(voiced.sum() / _FRAMES_PER_SECOND),
        voiced_share=float(pitch.voiced.mean()),
        flat_share=float((steps < _FLAT_STEP).sum() / (len(steps) + 3)),  # a few frames prove little
        held=_held(partials, loud),
        change_db=_change_db(envelope, loud),
    )


def _split_spectra(power: Floats) -> tuple[Floats, Floats]:
    """The fourth root of [frames, bins], as a smooth envelope and the partials that ripple about it."""
    compressed = np.sqrt(np.sqrt(power))
    smoother = np.hanning(15).astype(np.float32)
    envelope = sliding_window_view(compressed, len(smoother), axis=1) @ (smoother / smoother.sum())
    return envelope, compressed[:, len(smoother) // 2 : -(len(smoother) // 2)] - envelope


def _held(partials: Floats, loud: Bools) -> float:
    pairs = np.flatnonzero(loud[:-_HELD_FRAMES] & loud[_HELD_FRAMES:])
    now, later = partials[pairs], partials[pairs + _HELD_FRAMES]
    return float(np.vdot(now, later) / (np.linalg.norm(now) * np.linalg.norm(later) + 1e-12))


def _change_db(envelope: Floats, loud: Bools) -> float:
    bands = envelope[:, : envelope.shape[1] // _BAND_BINS * _BAND_BINS].reshape(len(envelope), -1, _BAND_BINS)
    levels = 40 * np.log10(bands.mean(axis=2))
    changes = np.abs(levels[_SYLLABLE_FRAMES:] - levels[:-_SYLLABLE_FRAMES]).mean(axis=1)
    of_loud = np.sort(changes[loud[_SYLLABLE_FRAMES:] | loud[:-_SYLLABLE_FRAMES]])
    return float(of_loud[len(of_loud) // 2])
