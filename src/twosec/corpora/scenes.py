"""Speech among other sounds, in random rooms and on random lines, labelled for the sound detector."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from twosec.arrays import Floats, Ints
from twosec.corpora.other_sounds import MUSIC, NOISES
from twosec.features.augment import channels
from twosec.features.augment.noise import babble_noise, coloured_noise, excerpt, machine_noise
from twosec.features.vad.cues import RATE, STEPS_PER_SECOND
from twosec.features.vad.detector import Sound
from twosec.features.vad.spans import fill_gaps

STEP = RATE // STEPS_PER_SECOND

_SPEECH_RANGE_DB, _OTHER_RANGE_DB = 27, 35
_CLOSURE_STEPS, _BEAT_STEPS = 3, 12

Labelled = tuple[Floats, Ints]
"""Samples at RATE, and a Sound for each STEP of them."""


def random_scene(voices: Sequence[Floats], rng: Generator) -> Labelled:
    """`voices` are recordings of speech at RATE."""
    layouts = [
        "s",
        "s",
        "s",
        "o",
        "o",
        "so",
        "os",
        "oso",
        "sos",
        "s.o",
        "o.s",
        ".s.",
        "s.s.s",
        "s.o.s",
        ".o.",
    ]
    layout, voice = layouts[rng.integers(len(layouts))], voices[int(rng.integers(len(voices)))]
    parts = []
    for part in layout:
        least, most = (
            (0.7, 5) if len(layout) == 1 else {"s": (0.35, 3), "o": (0.15, 3), ".": (0.08, 1.2)}[part]
        )
        steps = round(STEPS_PER_SECOND * least * (most / least) ** np.sqrt(rng.random()))
        if part == ".":
            parts.append((np.zeros(steps * STEP), np.full(steps, Sound.PAUSE)))
        else:
            parts.append(_speech(steps, voice, voices, rng) if part == "s" else _other(steps, voices, rng))
    samples, labels = map(np.concatenate, zip(*parts, strict=True))
    if rng.random() < 0.75:
        samples = samples + _at_level(coloured_noise(len(samples), RATE, rng), rng.uniform(-60, -12))
    return _through_channel(samples.astype(np.float32), rng), labels


def _speech(steps: int, voice: Floats, voices: Sequence[Floats], rng: Generator) -> Labelled:
    speed = rng.choice([1, 1, 1, 0.8, 0.9, 1.1, 1.25, 1.4])
    source = excerpt(round((steps + 1) * STEP * speed), voice, rng)
    samples = channels.change_speed(source, RATE, speed)[: steps * STEP] / voice.std()
    labels = np.where(
        fill_gaps(_step_levels(samples) > 5 - _SPEECH_RANGE_DB, _CLOSURE_STEPS), Sound.SPEECH, Sound.PAUSE
    )
    if rng.random() < 0.4:
        steady = [coloured_noise, machine_noise][rng.integers(2)](len(samples), RATE, rng)
        backgrounds = [
            (steady, -1),
            (steady, -1),
            (_babble(len(samples), voices, rng), -5),
            (_other(steps, voices, rng)[0], -10),
        ]
        background, loudest_db = backgrounds[rng.integers(len(backgrounds))]
        samples = samples + _at_level(background, loudest_db - 18 * rng.random() ** 1.5)
    return samples, labels


def _other(steps: int, voices: Sequence[Floats], rng: Generator) -> Labelled:
    makers, length = (*MUSIC, *NOISES), steps * STEP
    choice = rng.integers(len(makers) + 1)
    lead_in = int(rng.integers(RATE) * rng.integers(2))
    if choice == len(makers):
        samples = _babble(length, voices, rng, least=10)
    else:
        samples = makers[choice](lead_in + length, RATE, rng)[lead_in:]
    samples = _at_level(samples, 0)
    audible = fill_gaps(_step_levels(samples) > -_OTHER_RANGE_DB, _BEAT_STEPS)
    labels = np.where(audible, Sound.MUSIC if choice < len(MUSIC) else Sound.NOISE, Sound.PAUSE)
    return _at_level(samples, rng.uniform(-12, 14)), labels


def _babble(length: int, voices: Sequence[Floats], rng: Generator, least: int = 5) -> Floats:
    return babble_noise(length, voices, int(rng.integers(least, 30)), rng)


def _through_channel(samples: Floats, rng: Generator) -> Floats:
    if rng.random() < 0.3:
        room = channels.room_response(RATE, rng.uniform(0.15, 0.9), rng.uniform(-4, 12), rng)
        samples = channels.apply_response(samples, room)
    if rng.random() < 0.5:
        samples = channels.apply_response(samples, channels.handset_response(RATE, 5, rng))
    if rng.random() < 0.15:
        limit = np.abs(samples).max() * 10 ** rng.uniform(-1.3, -0.2)
        samples = samples.clip(-limit, limit)
    if rng.random() < 0.4:
        samples = channels.telephone_band(samples, RATE)
    if rng.random() < 0.2:
        samples = channels.transcode(samples, RATE, "gsm")[: len(samples)]
    return samples


def _at_level(samples: Floats, level_db: float) -> Floats:
    return np.asarray(samples * 10 ** (level_db / 20) / (samples.std() + 1e-9))


def _step_levels(samples: Floats) -> Floats:
    return np.asarray(10 * np.log10(samples.reshape(-1, STEP).var(axis=1) + 1e-12))
