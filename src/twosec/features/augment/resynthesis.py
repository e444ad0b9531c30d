"""Processing that rebuilds speech frame by frame: vocoders, starved transform codecs and noise suppressors.

Each takes away detail in which voices differ and leaves a mark of its own, so strangers come out alike.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from twosec.arrays import Complexes, Floats
from twosec.features.framing import window
from twosec.features.pitch import FRAME_RATE, PitchSettings, track_pitch
from twosec.features.spectral.denoising import QUIET_SHARE, smooth_in_time
from twosec.features.spectral.lpc import lag_transform, levinson, lpc_cepstra

VOCODER_FRAME_SECONDS = 0.032
PREEMPHASIS = 0.94
ENVELOPE_CEPSTRA = 48
SPEECH_PITCH = PitchSettings(max_f0=450)
TINY = 1e-12


class Resynthesis(Protocol):
    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
        """Float32 samples [n], to as many."""


@dataclass(frozen=True)
class Vocoder:
    """An all-pole envelope on a new source, as in digital radio, satellite phones and voice disguise."""

    order: int
    frames_per_envelope: int
    """Low bit rates send the envelope seldom, and interpolate it."""
    breathiness: float
    """The share of noise in the source of voiced frames. At 1 the speech is whispered."""
    kept_source: float = 0.0
    """The share of the source that is the speaker's own, as in a CELP codec."""
    monotone_hz: float = 0.0
    """If not 0, the pitch of everyone."""

    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
        frames = _Frames(round(VOCODER_FRAME_SECONDS * rate), len(samples))
        own, new = frames.spectra(samples), frames.spectra(self._source(samples, rate, rng))
        new *= self._envelope(own, frames.length)
        new *= np.sqrt(_power(own).sum(axis=1) / (_power(new).sum(axis=1) + TINY))[:, None]
        return frames.samples(np.sqrt(self.kept_source) * own + np.sqrt(1 - self.kept_source) * new)

    def _envelope(self, spectra: Complexes, length: int) -> Complexes:
        """[frames, bins], of minimum phase and any gain."""
        tilt = np.fft.rfft([1, -PREEMPHASIS], length)
        sent = spectra[:: self.frames_per_envelope]
        filters, residuals = levinson(_power(sent * tilt) @ lag_transform(length, self.order))
        cepstra = lpc_cepstra(filters, np.zeros_like(residuals), ENVELOPE_CEPSTRA)
        places = np.arange(len(spectra)) / self.frames_per_envelope
        between = np.column_stack([np.interp(places, np.arange(len(sent)), track) for track in cepstra.T])
        return np.asarray(np.exp(np.fft.rfft(between, length)) / tilt)

    def _source(self, samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
        """Pulses where the speech is voiced, and noise elsewhere, both of unit power."""
        track = track_pitch(samples, rate, SPEECH_PITCH).f0
        f0 = track[np.minimum(np.arange(len(samples)) * FRAME_RATE // rate, len(track) - 1)]
        if self.monotone_hz:
            f0 = np.where(f0 > 0, self.monotone_hz, 0)
        cycles = f0 / rate
        pulses = (np.diff(np.floor(np.cumsum(cycles)), prepend=0) - cycles) / np.sqrt(cycles + TINY)
        noise_share = np.where(f0 > 0, self.breathiness, 1)
        return np.asarray(
            np.sqrt(1 - noise_share) * pulses + np.sqrt(noise_share) * rng.standard_normal(len(samples))
        )


@dataclass(frozen=True)
class StarvedCodec:
    """A transform codec with too few bits: each frame keeps only its strongest bins, and those roughly."""

    frame_seconds: float
    kept_share: float

    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
        frames = _Frames(round(self.frame_seconds * rate), len(samples))
        spectra = frames.spectra(samples)
        # Codecs spend their bits by how loud a band sounds, which flattens the spectrum part of the way.
        weights = (_power(spectra).mean(axis=0) + TINY) ** -0.25
        steps = 2 * np.quantile(np.abs(spectra) * weights, 1 - self.kept_share, axis=1)[:, None] / weights
        return frames.samples(np.round(spectra / (steps + TINY)) * steps)


@dataclass(frozen=True)
class NoiseSuppressor:
    """Spectral subtraction, as in phones and conference calls. Overdone, it takes weak speech too."""

    frame_seconds: float
    threshold_db: float
    """Of a noise that it assumes at the least, relative to the mean power of the bins."""
    least_gain_db: float

    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> Floats:
        frames = _Frames(round(self.frame_seconds * rate), len(samples))
        power = _power(spectra := frames.spectra(samples))
        noise = 3 * np.quantile(power, QUIET_SHARE, axis=0) + power.mean() * 10 ** (self.threshold_db / 10)
        gains = 1 - noise / (smooth_in_time(power) + TINY)
        return frames.samples(spectra * gains.clip(min=10 ** (self.least_gain_db / 20)))


class _Frames:
    """Half-overlapping frames of so many samples, whose spectra give the samples back."""

    def __init__(self, length: int, count: int) -> None:
        from scipy.signal import ShortTimeFFT

        self.length, self.count = length, count
        self._transform = ShortTimeFFT(np.sqrt(window("hanning", length)), length // 2, 1)

    def spectra(self, samples: Floats) -> Complexes:
        return np.asarray(self._transform.stft(np.pad(samples, (0, self.length))).T)

    def samples(self, spectra: Complexes) -> Floats:
        return np.asarray(self._transform.istft(spectra.T)[: self.count], np.float32)


def _power(spectra: Complexes) -> Floats:
    return np.asarray(np.abs(spectra) ** 2)
