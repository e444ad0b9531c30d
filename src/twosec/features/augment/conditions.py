"""A recording condition that many speakers can share: one room, noise, microphone, processing and line.

`degradation` makes what its settings describe. Here a condition is drawn from all that we can simulate, so
that a system meets more kinds of recording in training and calibration than any one corpus holds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from twosec.arrays import Floats
from twosec.features.augment import channels, noise
from twosec.features.augment.channels import TELEPHONE_RATE, Codec
from twosec.features.augment.degradation import DegradationSettings, draw_noise
from twosec.features.augment.mixing import mix_at_snr
from twosec.features.augment.resynthesis import NoiseSuppressor, Resynthesis, StarvedCodec, Vocoder
from twosec.features.framing import resample

NOISE_KINDS = ("white", "pink", "coloured", "coloured", "machine", "machine", "babble", "babble")
STEADY_NOISE_KINDS = ("pink", "coloured", "machine")
HARSH_LINES = ("vocoder", "vocoder", "vocoder", "celp", "narrow")
HARSH_KINDS = ("robot", "robot", "speed", "speed", "starved", "suppressor", "hall", "overdrive")
GSM = Codec(TELEPHONE_RATE, "WAV", "GSM610")
PLAIN_LINE = Codec(TELEPHONE_RATE, "WAV", "PCM_16")
LINE_CODECS = (
    *(PLAIN_LINE, PLAIN_LINE, GSM, GSM),
    *(Codec(TELEPHONE_RATE, "WAV", subtype) for subtype in ("ULAW", "ALAW", "NMS_ADPCM_16")),
    Codec(TELEPHONE_RATE, "OGG", "OPUS", compression=0.99),
)
FILE_CODECS = (Codec(16000, "MP3", "MPEG_LAYER_III", 0.95), Codec(16000, "OGG", "OPUS", 0.98))


@dataclass(frozen=True, eq=False)
class Condition:
    """Effects apply in this order. The defaults change nothing."""

    rate: int
    speed: float = 1.0
    room: Floats | None = None
    """An impulse response, as is `microphone`."""
    noise: Floats | None = None
    """Each recording gets an excerpt from another place."""
    snr_db: float = 0.0
    microphone: Floats | None = None
    compression: float = 0.0
    """Above 0 a gain control, and below 0 a noise gate: see `channels.compand`."""
    clip_at: float = np.inf
    """In standard deviations."""
    filters: tuple[Floats, ...] = ()
    resynthesis: Resynthesis | None = None
    """It runs at the codec's rate."""
    codec: Codec | None = None

    def apply(self, samples: Floats, rng: np.random.Generator) -> Floats:
        """Float32 samples [n] at the condition's rate, to as many unless the speed changes."""
        if self.speed != 1:
            samples = channels.change_speed(samples, self.rate, self.speed)
        if self.room is not None:
            samples = channels.apply_response(samples, self.room)
        if self.noise is not None:
            excerpt = noise.excerpt(len(samples), self.noise, rng)
            samples = mix_at_snr(samples, excerpt, self.rate, self.snr_db)
        if self.microphone is not None:
            samples = channels.apply_response(samples, self.microphone)
        if self.compression:
            samples = channels.compand(samples, self.rate, self.compression)
        ceiling = self.clip_at * float(samples.std())
        samples = samples.clip(-ceiling, ceiling)
        for sections in self.filters:
            samples = channels.apply_filter(samples, sections)
        if self.resynthesis:
            rate = min(self.codec.rate, self.rate) if self.codec else self.rate
            rebuilt = self.resynthesis.apply(resample(samples, self.rate, rate), rate, rng)
            samples = channels.at_length(resample(rebuilt, rate, self.rate), len(samples))
        return self.codec.round_trip(samples, self.rate) if self.codec else samples


def draw_condition(
    rate: int, noise_samples: int, call_share: float, voices: Sequence[Floats], rng: np.random.Generator
) -> Condition:
    """`call_share` is the chance of a telephone line. With no `voices`, there is no babble."""

    def happens(chance: float) -> bool:
        return rng.random() < chance

    condition = Condition(rate)
    if happens(0.3):
        rt60, direct_db = 0.15 * 8 ** rng.random(), rng.uniform(-4, 14)
        condition = replace(condition, room=channels.room_response(rate, rt60, direct_db, rng))
    if happens(0.55):
        kinds = tuple(kind for kind in NOISE_KINDS if voices or kind != "babble")
        settings = DegradationSettings(noise=kinds, talkers=int(rng.integers(5, 20)))
        added = draw_noise(noise_samples, rate, settings, rng, voices)
        if happens(0.25):  # as when the noise itself came down a line
            added = channels.below_4_khz(added, rate)
        condition = replace(condition, noise=added, snr_db=rng.uniform(1, 26))
    if happens(0.75):
        condition = replace(condition, microphone=channels.handset_response(rate, rng.uniform(1, 6), rng))
    if happens(0.1):
        condition = replace(condition, compression=rng.uniform(0.3, 0.8) * rng.choice([-1, 1]))
    if happens(0.12):
        condition = replace(condition, clip_at=10 ** (rng.uniform(-6, 10) / 20))

    is_call, filters = happens(call_share), []
    if happens(0.65 if is_call else 0.25):
        filters.append(channels.butterworth("high", rng.uniform(120, 420), rng.choice([2, 4, 6, 16]), rate))
    if happens(0.65 if is_call else 0.2):
        edge_hz = rng.uniform(3100, 3800) if is_call else rng.uniform(0.56, 0.94) * rate / 2
        filters.append(channels.butterworth("low", min(edge_hz, 0.48 * rate), rng.choice([4, 6, 16]), rate))
    codecs = LINE_CODECS if is_call else FILE_CODECS if happens(0.2) else (None,)
    return replace(condition, filters=tuple(filters), codec=codecs[rng.integers(len(codecs))])


def draw_harsh_condition(rate: int, call_share: float, rng: np.random.Generator) -> Condition:
    """One effect that takes much of what tells voices apart, as in digital radio, a hall or a disguise."""

    def log_uniform(least: float, greatest: float) -> float:
        return float(least * (greatest / least) ** rng.random())

    condition = Condition(rate, codec=PLAIN_LINE if rng.random() < call_share else None)
    if rng.random() < 0.5:
        condition = replace(condition, microphone=channels.handset_response(rate, rng.uniform(1, 4), rng))
    match rng.choice(HARSH_KINDS + HARSH_LINES if call_share else HARSH_KINDS):
        case "vocoder":
            vocoder = Vocoder(int(rng.integers(8, 13)), int(rng.integers(1, 4)), rng.uniform(0, 0.35) ** 2)
            return replace(condition, resynthesis=vocoder, codec=PLAIN_LINE)
        case "celp":
            vocoder = Vocoder(10, int(rng.integers(1, 3)), rng.uniform(0.3, 1), rng.uniform(0.4, 0.9))
            return replace(condition, resynthesis=vocoder, codec=PLAIN_LINE)
        case "robot":
            order, whispers = int(rng.integers(12, 25)), rng.random() < 0.4
            vocoder = Vocoder(order, 1, breathiness=whispers, monotone_hz=log_uniform(70, 200))
            return replace(condition, resynthesis=vocoder)
        case "speed":
            return replace(condition, speed=rng.uniform(1.15, 1.4) ** rng.choice([-1, 1]))
        case "starved":
            codec = StarvedCodec(log_uniform(0.016, 0.128), kept_share=log_uniform(0.03, 0.25))
            return replace(condition, resynthesis=codec)
        case "suppressor":
            suppressor = NoiseSuppressor(
                log_uniform(0.016, 0.064), rng.uniform(-25, 0), rng.uniform(-50, -15)
            )
            return replace(condition, resynthesis=suppressor)
        case "hall":
            rt60, direct_db = rng.uniform(0.8, 3), rng.uniform(-25, -3)
            return replace(condition, room=channels.room_response(rate, rt60, direct_db, rng))
        case "narrow":
            edges_hz, order = (log_uniform(60, 700), log_uniform(1000, 3000)), rng.choice([4, 8, 16])
            return replace(condition, filters=(channels.butterworth("band", edges_hz, order, rate),))
        case _:
            return replace(condition, clip_at=log_uniform(0.05, 0.6))


def enrolment_condition(number: int, rate: int, noise_samples: int, rng: np.random.Generator) -> Condition:
    """By turns a mobile call and loud noise at 8 kHz: where a clean enrolment fits its tests worst."""
    added = draw_noise(noise_samples, rate, DegradationSettings(noise=STEADY_NOISE_KINDS), rng)
    if number % 2:
        return Condition(rate, noise=added, snr_db=rng.uniform(4, 14), codec=PLAIN_LINE)
    band = channels.telephone_sections(rate)
    return Condition(rate, noise=added, snr_db=rng.uniform(15, 45), filters=(band,), codec=GSM)
