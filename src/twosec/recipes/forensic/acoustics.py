"""A recording's condition as far as it can be measured, and the simulation that makes it worse."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from twosec.arrays import Floats
from twosec.features.augment import channels
from twosec.features.augment.channels import TELEPHONE_BAND_HZ, TELEPHONE_RATE
from twosec.features.augment.conditions import STEADY_NOISE_KINDS
from twosec.features.augment.degradation import DegradationSettings, draw_noise
from twosec.features.augment.mixing import mix_at_snr
from twosec.features.framing import resample
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.features.vad.quality import measure_quality
from twosec.system.conditioning import NARROWBAND_HZ, levelled

SPEAKING_PITCH = PitchSettings(max_f0=450)
BASS_HZ, MIDDLE_HZ = (90, 220), (300, 1000)
# Nine in ten unfiltered recordings have more bass than this, and nearly all calls have less.
LINE_BASS_DB = -14.0
# The order of the Butterworth filter that imitates a line, by the most bass that it leaves.
FILTER_ORDERS = {-32.0: 12, -21.0: 6, np.inf: 4}


class Band(IntEnum):
    """Each can be made from those before it."""

    WIDE = 0
    NARROW = 1
    TELEPHONE = 2

    @property
    def words(self) -> str:
        return ("wideband", "limited to 4 kHz", "in the telephone band")[self]


class Acoustics(NamedTuple):
    seconds: float
    snr_db: float
    bandwidth_hz: float
    bass_db: float
    """The power in BASS_HZ, which a line takes away, over that in MIDDLE_HZ."""
    clipped: float

    @classmethod
    def measure(cls, samples: Floats, rate: int) -> Self:
        from scipy.signal import welch

        quality = measure_quality(samples, rate)
        hertz, power = welch(samples, rate, nperseg=round(0.064 * rate))
        bass, middle = (power[(low < hertz) & (hertz < high)].sum() for low, high in (BASS_HZ, MIDDLE_HZ))
        bass_db = 10 * np.log10((bass + 1e-20) / (middle + 1e-20))
        return cls(quality.seconds, quality.snr_db, quality.bandwidth_hz, float(bass_db), quality.clipped)

    @property
    def band(self) -> Band:
        if self.bandwidth_hz >= NARROWBAND_HZ:
            return Band.WIDE
        return Band.TELEPHONE if self.bass_db < LINE_BASS_DB else Band.NARROW


def filter_order(bass_db: float) -> int:
    return next(order for most_db, order in FILTER_ORDERS.items() if bass_db < most_db)


def median_pitch_hz(samples: Floats, rate: int) -> float:
    """NaN for a whisper."""
    track = track_pitch(samples, rate, SPEAKING_PITCH)
    return float(np.median(track.f0[track.voiced])) if track.voiced.any() else np.nan


@dataclass(frozen=True)
class Simulation:
    """The defaults change nothing."""

    band: Band = Band.WIDE
    noise_db: int | None = None
    """How far the added noise lies below the speech."""
    codec: str = ""
    filter_order: int = 0
    """Of the telephone band."""

    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> tuple[Floats, int]:
        if self.band > Band.WIDE or self.codec:
            samples, rate = resample(samples, rate, TELEPHONE_RATE), TELEPHONE_RATE
        samples = self._filtered(samples, rate)
        if self.noise_db is not None:
            noise = draw_noise(len(samples), rate, DegradationSettings(noise=STEADY_NOISE_KINDS), rng)
            samples = mix_at_snr(samples, self._filtered(noise, rate), rate, self.noise_db, "active")
        samples = channels.limit(levelled(samples))
        if self.codec:
            samples = channels.transcode(samples, rate, self.codec)
        return channels.limit(samples), rate

    def _filtered(self, samples: Floats, rate: int) -> Floats:
        if self.band < Band.TELEPHONE:
            return samples
        return channels.apply_filter(
            samples, channels.butterworth("band", TELEPHONE_BAND_HZ, self.filter_order, rate)
        )

    @property
    def steps(self) -> list[str]:
        """In words."""
        band = ("", "resampled to 8 kHz", "filtered to {:g} to {:g} Hz".format(*TELEPHONE_BAND_HZ))[self.band]
        codec = {"": "", "gsm": "coded with GSM", "alaw": "coded with A-law"}[self.codec]
        return [step for step in (band, "mixed with noise" * (self.noise_db is not None), codec) if step]
