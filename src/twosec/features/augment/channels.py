"""What a room, a handset and a telephone line do to a signal.

Every filter is causal, as real ones are: a zero-phase filter would flatter phase features.
Each function takes and returns float32 samples [n], and all but change_speed keep n.
"""

import io
from functools import cache
from typing import NamedTuple

import numpy as np
import soundfile

from twosec.arrays import Floats
from twosec.features.framing import resample

TELEPHONE_RATE = 8000
TELEPHONE_BAND_HZ = (300.0, 3400.0)
CODECS = {"gsm": "GSM610", "alaw": "ALAW", "ulaw": "ULAW"}
HEADROOM = 0.99

_HANDSET_SECONDS = 0.016
_HANDSET_RIPPLES = 8
_GAIN_CONTROL_SECONDS = 0.03
_LN_PER_DB = np.log(10) / 20


def limit(samples: Floats) -> Floats:
    """Turn the whole signal down if it would clip, which leaves its SNR as it is."""
    peak = float(np.abs(samples).max())
    return samples * (HEADROOM / peak) if peak > HEADROOM else samples


def telephone_band(samples: Floats, rate: int) -> Floats:
    """Pass 300 to 3400 Hz through a Butterworth filter with 24 dB an octave on each side."""
    return apply_filter(samples, telephone_sections(rate))


@cache
def telephone_sections(rate: int) -> Floats:
    return butterworth("band", TELEPHONE_BAND_HZ, 4, rate)


def butterworth(kind: str, edges_hz: float | tuple[float, float], order: int, rate: int) -> Floats:
    """The second-order sections of a `low`, `high` or `band` pass."""
    from scipy.signal import butter

    return np.asarray(butter(order, edges_hz, kind, fs=rate, output="sos"))


def apply_filter(samples: Floats, sections: Floats) -> Floats:
    from scipy.signal import sosfilt

    return np.asarray(sosfilt(sections, samples), np.float32)


def below_4_khz(samples: Floats, rate: int) -> Floats:
    """What a trip through 8 kHz leaves: nothing at all above, not even rounding noise."""
    return at_length(resample(resample(samples, rate, TELEPHONE_RATE), TELEPHONE_RATE, rate), len(samples))


def compand(samples: Floats, rate: int, strength: float) -> Floats:
    """Divide by the running level to this power: 1 levels all sounds, and -1 doubles their range in dB."""
    from scipy.signal import lfilter

    step = 1 / (_GAIN_CONTROL_SECONDS * rate)
    power = lfilter([step], [1, step - 1], (samples / samples.std()) ** 2)
    return np.asarray(samples * (power + 1e-3) ** (-strength / 2), np.float32)


class Codec(NamedTuple):
    """As libsndfile names it."""

    rate: int
    format: str
    subtype: str
    compression: float | None = None
    """From 0 to 1, the lowest bit rate."""

    def round_trip(self, samples: Floats, rate: int) -> Floats:
        """Encode at the codec's rate, decode, and return to `rate`."""
        # Some codecs wrap round instead of saturating.
        limited, coded = limit(resample(samples, rate, self.rate)), io.BytesIO()
        soundfile.write(
            coded, limited, self.rate, self.subtype, format=self.format, compression_level=self.compression
        )
        coded.seek(0)
        return at_length(resample(soundfile.read(coded, dtype="float32")[0], self.rate, rate), len(samples))


def transcode(samples: Floats, rate: int, codec: str) -> Floats:
    """Through one of CODECS, at 8 kHz."""
    return Codec(TELEPHONE_RATE, "WAV", CODECS[codec]).round_trip(samples, rate)


def at_length(samples: Floats, length: int) -> Floats:
    return np.pad(samples, (0, max(0, length - len(samples))))[:length]


def random_ripples(position: Floats, count: int, spread_db: float, rng: np.random.Generator) -> Floats:
    """A smooth random curve in dB at `position` [k] in [0, 1], of mean square spread_db²."""
    orders = np.arange(1, count + 1)
    sizes = orders**-0.5
    sizes *= spread_db * np.sqrt(2 / np.sum(sizes**2))
    return np.asarray(np.cos(np.pi * np.outer(position, orders)) @ rng.normal(0, sizes))


def handset_response(rate: int, spread_db: float, rng: np.random.Generator) -> Floats:
    """The minimum-phase impulse response of a microphone with a random, smooth EQ curve."""
    size = 2 * round(_HANDSET_SECONDS * rate)
    position = np.linspace(0, 1, size // 2 + 1) ** rng.uniform(0.6, 1.0)
    cepstrum = np.fft.irfft(_LN_PER_DB * random_ripples(position, _HANDSET_RIPPLES, spread_db, rng))
    cepstrum[1 : size // 2] *= 2
    cepstrum[size // 2 + 1 :] = 0
    return np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[: size // 2].astype(np.float32)


def room_response(rate: int, rt60: float, direct_db: float, rng: np.random.Generator) -> Floats:
    """A unit-energy impulse response: the direct sound, then noise that falls 60 dB in rt60 s.

    direct_db is the energy of the direct sound over that of the tail.
    """
    time = np.arange(1, max(2, round(rt60 * rate))) / rate
    tail = rng.standard_normal(len(time)) * 10 ** (-3 * time / rt60)
    response = np.r_[10 ** (direct_db / 20), tail / np.linalg.norm(tail)]
    return np.asarray(response / np.linalg.norm(response), np.float32)


def apply_response(samples: Floats, response: Floats) -> Floats:
    """Convolve with an impulse response, without the tail that rings on past the end."""
    from scipy.signal import oaconvolve

    return np.asarray(oaconvolve(samples, response)[: len(samples)], np.float32)


def change_speed(samples: Floats, rate: int, factor: float) -> Floats:
    """Play `factor` times as fast, so that pitch and formants rise by the same factor."""
    return resample(samples, round(rate * factor), rate)
