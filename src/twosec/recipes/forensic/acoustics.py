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
# What a line takes away at each end of its band, and what that is measured against.
BASS_HZ, TREBLE_HZ = ((90, 220), (300, 1000)), ((3550, 3750), (2800, 3200))
# A high voice has little bass too. So a line is one that lacks both ends, or has next to no bass.
LINE_EDGE_DB, LINE_BASS_DB = -11.0, -22.0
HANDSET_DB = 3.0
# The order of the Butterworth filter that imitates a line, by the most bass that it leaves.
FILTER_ORDERS = {-32.0: 12, -21.0: 6, np.inf: 4}


class Band(IntEnum):
    """Each can be made from those before it."""

    WIDE = 0
    NARROW = 1
    TELEPHONE = 2


class Acoustics(NamedTuple):
    seconds: float
    snr_db: float
    bandwidth_hz: float
    bass_db: float
    treble_db: float
    clipped: float

    @classmethod
    def measure(cls, samples: Floats, rate: int) -> Self:
        from scipy.signal import welch

        quality = measure_quality(samples, rate)
        hertz, power = welch(samples, rate, nperseg=round(0.064 * rate))

        def level(low: float, high: float) -> float:
            return float(10 * np.log10(power[(low < hertz) & (hertz < high)].sum() + 1e-20))

        bass_db, treble_db = (level(*edge) - level(*inner) for edge, inner in (BASS_HZ, TREBLE_HZ))
        return cls(quality.seconds, quality.snr_db, quality.bandwidth_hz, bass_db, treble_db, quality.clipped)

    @property
    def band(self) -> Band:
        if self.bandwidth_hz >= NARROWBAND_HZ:
            return Band.WIDE
        is_line = max(self.bass_db, self.treble_db) < LINE_EDGE_DB or self.bass_db < LINE_BASS_DB
        return Band.TELEPHONE if is_line else Band.NARROW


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
    handset: bool = False

    def apply(self, samples: Floats, rate: int, rng: np.random.Generator) -> tuple[Floats, int]:
        if self.band > Band.WIDE or self.codec:
            samples, rate = resample(samples, rate, TELEPHONE_RATE), TELEPHONE_RATE
        if self.handset:
            samples = channels.apply_response(samples, channels.handset_response(rate, HANDSET_DB, rng))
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
        noise = "" if self.noise_db is None else "mixed with noise"
        return [step for step in ("given a random handset" * self.handset, band, noise, codec) if step]
