"""Normalized Relative Delays: the shape of a voiced waveform, whatever its timing, level and pitch.

For a frame that is the sum of A_h sin(h w t + phase_h), NRD h is (phase_h - h phase_1) / 2 pi, modulo 1.
"""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints, blocks
from twosec.errors import UserError
from twosec.features.framing import resample
from twosec.features.joining import MISSING
from twosec.features.nrd.harmonics import Harmonics, WindowSettings, measure_harmonics
from twosec.features.nrd.phase_steps import PhaseSteps, band_features, phase_steps, reliability
from twosec.features.pitch import PitchTrack
from twosec.features.pitch.features import PitchFeatureSettings, pitch_of_frames
from twosec.settings import option

_BLOCK_FRAMES = 512
_USABLE_BANDWIDTH = 0.475  # of the sample rate; resamplers distort the phase above it


@dataclass(frozen=True)
class NrdSettings(WindowSettings, PitchFeatureSettings):
    form: str = option(
        "bands",
        "bands: steps between harmonics, pooled by frequency; cycles: each NRD in [0, 1); "
        "circle: their cosines, then sines; harmonics: frequencies, amplitudes, then phases",
        choices=("bands", "cycles", "circle", "harmonics"),
    )
    harmonics: tuple[int, ...] = option(
        tuple(range(2, 16)), "the harmonics to write, unless the form is bands", minimum=1, maximum=200
    )
    normalise_polarity: bool = option(True, "turn an upside-down utterance over")
    num_harmonics: int = option(64, "harmonics that bands and polarity draw on", minimum=4, maximum=200)
    num_bands: int = option(
        12, "bands: how many; each gives 7 features, or 5 without the fundamental", minimum=1, maximum=100
    )
    use_fundamental: bool = option(True, "bands: if false, harmonics below --low-freq need not be there")
    low_freq: float = option(0.0, "bands: where they begin, Hz", minimum=0)
    high_freq: float = option(0.0, "harmonics above this are left out, Hz; 0 for no limit", minimum=0)

    def check(self) -> None:
        super().check()
        if not self.harmonics:
            raise UserError("--harmonics needs at least one number, such as 2,4,5,9,11")
        if not self.use_fundamental and self.form != "bands":
            raise UserError(f"--form={self.form} needs the fundamental; use --form=bands without it")
        if self.sample_frequency:
            self.top_at(round(self.sample_frequency))

    def top_at(self, rate: int) -> float:
        """The highest frequency analysed, Hz."""
        top = min(self.high_freq or rate, _USABLE_BANDWIDTH * rate)
        if top <= max(self.low_freq, self.max_f0):
            raise UserError(f"the band ends at {top:g} Hz, which must be above --low-freq and --max-f0")
        return top

    @property
    def dimension(self) -> int:
        if self.form == "bands":
            return (7 if self.use_fundamental else 5) * self.num_bands
        return {"cycles": 1, "circle": 2, "harmonics": 3}[self.form] * len(self.harmonics)


def compute_nrd(samples: Floats, rate: int, settings: NrdSettings, spans: Floats | None = None) -> Floats:
    """[frames, settings.dimension], row for row with any features of the same framing and spans.

    What was not measured, an unvoiced frame above all, is 0, or MISSING when the form is cycles.
    """
    analysis_rate = settings.rate_for(rate)
    samples = resample(np.asarray(samples, np.float32), rate, analysis_rate)
    return measure_nrd(
        samples, analysis_rate, *pitch_of_frames(samples, analysis_rate, settings, spans), settings
    )


def measure_nrd(
    samples: Floats, rate: int, centres: Ints, track: PitchTrack, settings: NrdSettings
) -> Floats:
    """`compute_nrd`, given what `pitch_of_frames` found."""
    voiced = np.flatnonzero(track.voiced)
    centres, f0 = centres[voiced], track.f0[voiced]
    follows = np.diff(centres) == settings.shift_at(rate)
    pooled, top = settings.form == "bands", settings.top_at(rate)
    count = settings.num_harmonics if pooled else max(settings.num_harmonics, *settings.harmonics)

    measured = np.empty((len(voiced), settings.dimension), np.float32)
    evidence = 0.0
    for block in blocks(len(voiced), _BLOCK_FRAMES):
        # Steadiness looks one frame either way.
        wide = slice(max(block.start - 1, 0), block.stop + 1)
        harmonics = measure_harmonics(samples, rate, centres[wide], f0[wide], settings, count, top)
        steps = phase_steps(harmonics)
        evidence += steps.polarity_evidence()
        if pooled:
            rows = _pool(steps, harmonics, f0[wide], follows[wide.start : block.stop], settings, top)
        else:
            rows = _each_harmonic(harmonics, settings)
        measured[block] = rows[block.start - wide.start : block.stop - wide.start]
    if settings.normalise_polarity and settings.use_fundamental and evidence < 0:
        _invert(measured, settings)

    nothing = MISSING if settings.form == "cycles" else 0
    features = np.full((len(track.f0), settings.dimension), nothing, np.float32)
    features[voiced] = measured
    return features


def relative_delays(harmonics: Harmonics) -> Floats:
    """[frames, harmonics]: NRD 1, 2, ... in cycles, in [0, 1)."""
    phases = np.angle(harmonics.values) / (2 * np.pi)
    return _wrap(phases - np.arange(1, phases.shape[1] + 1) * phases[:, :1])


def _pool(
    steps: PhaseSteps, harmonics: Harmonics, f0: Floats, follows: Bools, settings: NrdSettings, top: float
) -> Floats:
    if not settings.use_fundamental:
        steps = steps.without_fundamental(harmonics.hertz[:, :-1] >= settings.low_freq)
    bands = band_features(steps, f0, follows, settings.num_bands, settings.low_freq, top)
    if not settings.use_fundamental:
        return bands.reshape(len(f0), -1)
    centred = (bands[:, 2] + 1j * bands[:, 3]) * steps.centring()
    return np.hstack([bands.reshape(len(f0), -1), centred.real, centred.imag])


def _each_harmonic(harmonics: Harmonics, settings: NrdSettings) -> Floats:
    chosen = np.array(settings.harmonics) - 1
    present, delays = harmonics.present[:, chosen], relative_delays(harmonics)[:, chosen]
    if settings.form == "cycles":
        return np.where(present, delays, MISSING)
    if settings.form == "circle":
        points = reliability(harmonics)[0][:, chosen] * np.exp(2j * np.pi * delays)
        return np.hstack([points.real, points.imag])
    values = harmonics.values[:, chosen]
    parts = harmonics.hertz[:, chosen], np.abs(values), _wrap(np.angle(values) / (2 * np.pi))
    return np.hstack([part * present for part in parts])


def _invert(features: Floats, settings: NrdSettings) -> None:
    """Make `features` those of the negated signal, in place."""
    even = np.array(settings.harmonics) % 2 == 0
    if settings.form == "bands":
        features[:, : 4 * settings.num_bands] *= -1
    elif settings.form == "circle":
        features[:, np.tile(even, 2)] *= -1
    elif settings.form == "cycles":
        features[:] = np.where(features == MISSING, MISSING, _wrap(features + 0.5 * even))
    else:
        hertz, _, phases = np.hsplit(features, 3)
        phases[:] = _wrap(phases + 0.5) * (hertz > 0)


def _wrap(cycles: Floats) -> Floats:
    """Into [0, 1). The second remainder catches what float32 rounds up to 1."""
    return np.asarray((cycles % 1).astype(np.float32) % 1)
