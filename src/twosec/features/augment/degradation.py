"""One description of what happens to speech on its way: room, noise, handset, line.

The same settings give a fixed test condition (one value an option) or a random draw for
training (a range or a list an option, and probabilities below 1).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.features.augment import channels, noise
from twosec.features.augment.mixing import mix_at_snr
from twosec.settings import Settings, option

NOISES = ("white", "pink", "coloured", "machine", "stable", "babble", "recorded")


@dataclass(frozen=True)
class DegradationSettings(Settings):
    """Effects apply in the order of their options. The defaults change nothing."""

    speed: tuple[float, ...] = option(
        (1.0,), "playback speed: one value, or low,high", minimum=0.5, maximum=2
    )
    rt60: tuple[float, ...] = option((), "reverberation time, s: none, one value, or low,high", minimum=0.01)
    direct_db: tuple[float, ...] = option((0.0, 15.0), "direct sound over reverberation, dB")
    reverb_probability: float = option(1.0, "chance of reverberation", minimum=0, maximum=1)
    noise: tuple[str, ...] = option((), "kinds of noise, of which one is drawn", choices=NOISES)
    noise_probability: float = option(1.0, "chance of noise", minimum=0, maximum=1)
    snr: tuple[float, ...] = option((10.0,), "signal-to-noise ratio, dB: one value, or low,high")
    speech_level: str = option(
        "whole", "measure speech with its pauses or without", choices=("whole", "active")
    )
    noise_level: str = option(
        "power", "measure noise by mean square or median magnitude", choices=("power", "median")
    )
    alpha: tuple[float, ...] = option((1.5,), "index of stable noise", minimum=0.5, maximum=2)
    talkers: int = option(8, "voices in babble", minimum=1)
    handset_db: float = option(0.0, "r.m.s. depth of a random EQ curve, dB; 0 for none", minimum=0)
    handset_probability: float = option(1.0, "chance of that EQ", minimum=0, maximum=1)
    telephone_band: bool = option(False, "keep 300 to 3400 Hz only")
    codec: tuple[str, ...] = option((), "codecs, of which one is drawn", choices=tuple(channels.CODECS))
    line_probability: float = option(1.0, "chance of the band and codec", minimum=0, maximum=1)

    def check(self) -> None:
        for name in ("speed", "rt60", "direct_db", "snr", "alpha"):
            values = getattr(self, name)
            if len(values) > 2 or list(values) != sorted(values) or not (values or name == "rt60"):
                raise UserError(f"--{name.replace('_', '-')} takes one value or low,high; got {list(values)}")


def degrade(
    samples: Floats,
    rate: int,
    settings: DegradationSettings,
    rng: np.random.Generator,
    voices: Sequence[Floats] = (),
    recordings: Sequence[Floats] = (),
) -> Floats:
    """samples [n] after one draw from the settings: float32, at `rate`, within full scale.

    Babble is made of `voices` and recorded noise is cut from `recordings`, both at `rate`.
    Only a change of speed changes the length.
    """
    samples = channels.change_speed(samples, rate, _draw(settings.speed, rng))
    if settings.rt60 and rng.random() < settings.reverb_probability:
        rt60, direct_db = _draw(settings.rt60, rng), _draw(settings.direct_db, rng)
        samples = channels.apply_response(samples, channels.room_response(rate, rt60, direct_db, rng))
    if settings.noise and rng.random() < settings.noise_probability:
        added = draw_noise(len(samples), rate, settings, rng, voices, recordings)
        snr_db = _draw(settings.snr, rng)
        samples = mix_at_snr(samples, added, rate, snr_db, settings.speech_level, settings.noise_level)
    if settings.handset_db and rng.random() < settings.handset_probability:
        handset = channels.handset_response(rate, settings.handset_db, rng)
        samples = channels.apply_response(samples, handset)
    if rng.random() < settings.line_probability:
        if settings.telephone_band:
            samples = channels.telephone_band(samples, rate)
        if settings.codec:
            samples = channels.transcode(samples, rate, str(rng.choice(settings.codec)))
    return channels.limit(samples)


def draw_noise(
    length: int,
    rate: int,
    settings: DegradationSettings,
    rng: np.random.Generator,
    voices: Sequence[Floats] = (),
    recordings: Sequence[Floats] = (),
) -> Floats:
    """One of the settings' kinds of noise: [length] samples at an arbitrary level."""
    match rng.choice(settings.noise):
        case "white":
            return noise.white_noise(length, rng)
        case "pink":
            return noise.pink_noise(length, rate, rng)
        case "coloured":
            return noise.coloured_noise(length, rate, rng)
        case "machine":
            return noise.machine_noise(length, rate, rng)
        case "stable":
            return noise.stable_noise(length, _draw(settings.alpha, rng), rng)
        case "babble":
            if not voices:
                raise UserError("babble needs other speakers' voices; give some, or use another --noise")
            return noise.babble_noise(length, voices, settings.talkers, rng)
        case _:
            if not recordings:
                raise UserError("--noise=recorded needs noise files; give them with --noise-dir")
            return noise.excerpt(length, recordings[int(rng.integers(len(recordings)))], rng)


def _draw(bounds: tuple[float, ...], rng: np.random.Generator) -> float:
    return rng.uniform(bounds[0], bounds[-1])
