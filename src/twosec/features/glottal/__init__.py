"""The glottal flow, by inverse filtering, and the usual measures of its pulse.

Each harmonic of a frame is divided by the vocal tract's response and the lips' radiation. What is left is the
Fourier series of one period of the flow, which has neither the drift of an integrator nor pulses to cut out.
"""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Complexes, Floats, Ints, blocks
from twosec.features.framing import cut_frames, resample
from twosec.features.glottal.pulses import (
    MEASURES,
    closure_of,
    polarity_evidence,
    pulse_measures,
    pulse_shapes,
)
from twosec.features.glottal.vocal_tract import RATE, closed_phase_filters, iterative_filters
from twosec.features.nrd.harmonics import Harmonics, WindowSettings, measure_harmonics
from twosec.features.pitch.features import PitchFeatureSettings, pitch_of_frames
from twosec.settings import option

_TOP_HZ = 3700
_NUM_HARMONICS = 64
_PREDICTION_WINDOW = RATE * 40 // 1000
_HARMONIC_WINDOW = WindowSettings()
_BLOCK_FRAMES = 256


@dataclass(frozen=True)
class GlottalSettings(PitchFeatureSettings):
    form: str = option(
        "measures",
        "measures: NAQ, QOQ, H1-H2 and HRF; pulse: one period of the flow, from 0 to 1, ending at closure",
        choices=("measures", "pulse"),
    )
    pulse_points: int = option(32, "pulse: its length", minimum=4, maximum=256)
    method: str = option(
        "closed-phase",
        "iaif: iterative adaptive inverse filtering; closed-phase: then refit while the glottis is closed",
        choices=("closed-phase", "iaif"),
    )
    tract_order: int = option(8, "poles of the vocal tract below 4 kHz", minimum=4, maximum=20)
    polarity: str = option(
        "detect", "of the recording; detect decides by utterance", choices=("detect", "upright", "inverted")
    )

    @property
    def dimension(self) -> int:
        return len(MEASURES) if self.form == "measures" else self.pulse_points


def compute_glottal(
    samples: Floats, rate: int, settings: GlottalSettings, spans: Floats | None = None
) -> Floats:
    """[frames, settings.dimension], row for row with any features of the same framing and spans.

    An unvoiced frame is all 0.
    """
    analysis_rate = settings.rate_for(rate)
    samples = resample(np.asarray(samples, np.float32), rate, analysis_rate)
    centres, track = pitch_of_frames(samples, analysis_rate, settings, spans)
    features = np.zeros((len(centres), settings.dimension), np.float32)
    voiced, narrow = np.flatnonzero(track.voiced), resample(samples, analysis_rate, RATE)
    rows = [voiced[block] for block in blocks(len(voiced), _BLOCK_FRAMES)]
    parts = [_Frames.of(narrow, centres[part] * RATE // analysis_rate, track.f0[part]) for part in rows]
    flows = [part.flow(iterative_filters(part.waveforms(), settings.tract_order)) for part in parts]

    inverted = settings.polarity == "inverted"
    if settings.polarity == "detect":
        inverted = sum(map(polarity_evidence, flows)) < 0
    sign = -1 if inverted else 1
    for part_rows, part, flow in zip(rows, parts, flows, strict=True):
        if settings.method == "closed-phase":
            phases = part.phases() - closure_of(sign * flow)[:, None]
            flow = part.flow(closed_phase_filters(part.waveforms(), phases, settings.tract_order))
        if settings.form == "measures":
            features[part_rows] = pulse_measures(sign * flow)
        else:
            features[part_rows] = pulse_shapes(sign * flow, settings.pulse_points)
    return features


@dataclass(frozen=True)
class _Frames:
    """Some voiced frames of `samples`, which are at RATE."""

    samples: Floats
    centres: Ints
    f0: Floats
    harmonics: Harmonics

    @classmethod
    def of(cls, samples: Floats, centres: Ints, f0: Floats) -> "_Frames":
        # Windows that would cross an end slide inwards, and both kinds must keep one centre.
        longest = np.maximum(_HARMONIC_WINDOW.periods * RATE / f0, _PREDICTION_WINDOW) + 2
        margins = np.minimum(longest, len(samples)) / 2
        centres = np.clip(centres, margins, len(samples) - margins).astype(np.intp)
        harmonics = measure_harmonics(samples, RATE, centres, f0, _HARMONIC_WINDOW, _NUM_HARMONICS, _TOP_HZ)
        return cls(samples, centres, f0, harmonics)

    def waveforms(self) -> Floats:
        return cut_frames(self.samples, self.centres - _PREDICTION_WINDOW // 2, _PREDICTION_WINDOW)

    def phases(self) -> Floats:
        """The time of each sample of `waveforms`, in periods from the centre."""
        return np.outer(self.f0 / RATE, np.arange(_PREDICTION_WINDOW) - (_PREDICTION_WINDOW - 1) / 2)

    def flow(self, inverse_filters: Floats) -> Complexes:
        """[frames, harmonics]: the Fourier series of the flow."""
        delays = np.exp(-2j * np.pi / RATE * self.harmonics.hertz)
        response = np.polynomial.polynomial.polyval(delays, inverse_filters.T[:, :, None], tensor=False)
        # The harmonics are sines, and the lips differentiate: a quarter turn each.
        slope = self.harmonics.values * self.harmonics.present * response
        return np.asarray(-slope / np.arange(1, _NUM_HARMONICS + 1))
