"""Synthetic speakers, and sounds that are not speech."""

import functools

import numpy as np
import soundfile

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.features.framing import resample
from twosec.seeds import rng_for

RATE = 16000

TINY_SYSTEM = """
--sample-frequency={rate}
--features.num-ceps=16
--features.delta-order=1
--backend=supervector
--model.num-gauss=8
--model.channel-rank=2
--norm.kind=t
--calibration.retrain=false
"""


@functools.cache
def said(speaker, take=0, seconds=2.5):
    """(samples, rate). Even speakers are men."""
    rng = rng_for(0, "take", speaker, take)
    voice = draw_voice("mf"[speaker % 2], rng_for(0, "voice", speaker))
    return speak(voice.varied(rng, 0.3), random_sentence(seconds, rng), RATE, rng), RATE


def narrow(audio):
    return resample(*audio, 8000), 8000


def write(path, audio, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        soundfile.write(file, *audio, **{"format": "WAV"} | options)
    return path


def stereo(left, right):
    length = min(len(left[0]), len(right[0]))
    return np.column_stack([left[0][:length], right[0][:length]]), left[1]


def noise(seconds=3, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * RATE)).astype("f"), RATE


def note(hertz, seconds, vibrato=0.0, decay=0.0):
    time = np.arange(round(seconds * RATE)) / RATE
    phase = 2 * np.pi * np.cumsum(hertz * (1 + vibrato * np.sin(2 * np.pi * 5.5 * time))) / RATE
    return (0.2 * np.exp(-decay * time) * sum(np.sin(k * phase) / k for k in range(1, 7))).astype("f")


def tune(seconds=3, chord=(1,), beat=0.25, seed=0):
    pitches = 196 * 2 ** (np.random.default_rng(seed).integers(0, 12, round(seconds / beat)) / 12)
    notes = [sum(note(pitch * step, beat, decay=8) for step in chord) / len(chord) for pitch in pitches]
    return np.concatenate(notes), RATE


def glide(hertz, harmonics=4):
    """`hertz` gives the pitch at each of four seconds' times."""
    phase = 2 * np.pi * np.cumsum(hertz(np.arange(4 * RATE) / RATE)) / RATE
    return 0.1 * sum(np.sin(k * phase) / k for k in range(1, harmonics + 1))


def pulsed(samples, period, on=1.0, decay=0.0):
    age = np.arange(len(samples)) / RATE % period
    return samples * (age < on * period) * np.exp(-decay * age)


def tones(*pitches):
    return sum(glide(lambda t, pitch=pitch: np.full_like(t, pitch), 1) for pitch in pitches)


def drum_loop():
    kick = pulsed(glide(lambda t: 50 + 120 * np.exp(-30 * (t % 0.5)), 1), 0.5, decay=12)
    snare = pulsed(noise(4)[0] / 2 + tones(190), 1, decay=20)
    return 2 * kick + np.roll(snare, RATE // 4) + pulsed(noise(4, 1)[0], 0.125, decay=60) / 4


OTHER_SOUNDS = {
    "hiss": lambda: noise()[0],
    "rumble": lambda: np.cumsum(noise()[0]) / 100,
    "bursts": lambda: pulsed(noise()[0], 0.375, 0.5),
    "gunfire": lambda: pulsed(pulsed(noise()[0], 0.09, decay=40), 1.1, 0.5),
    "hum": lambda: note(100, 2),
    "melody": lambda: tune()[0],
    "quick melody": lambda: tune(beat=0.125)[0],
    "chords": lambda: tune(chord=(1, 1.26, 1.5))[0],
    "sung note": lambda: np.pad(note(220, 1.5, vibrato=0.03), RATE // 2),
    "wail": lambda: glide(lambda t: 900 + 400 * np.sin(2 * t)),
    "yelp": lambda: glide(lambda t: 800 + 350 * np.sin(25 * t)),
    "low siren": lambda: pulsed(glide(lambda t: 220 + 80 * np.sin(9 * t), 10), 0.3, decay=9),
    "two-tone": lambda: glide(lambda t: 450 + 150 * (t % 1 > 0.5)),
    "sweep": lambda: glide(lambda t: 120 * 2 ** (4 * (t % 1)), 3),
    "drum loop": drum_loop,
    "alarm": lambda: pulsed(tones(950, 2850), 0.25, 0.5),
    "ringing": lambda: pulsed(tones(400, 450), 0.6, 0.67),
    "keys": lambda: pulsed(tones(770) + glide(lambda t: 1209 + 134 * (t // 0.2 % 3), 1), 0.2, 0.6),
    "chirps": lambda: pulsed(glide(lambda t: 2200 + 9000 * (t % 0.23) + 200 * np.sin(3 * t), 1), 0.23, 0.4),
    "barks": lambda: pulsed(
        glide(lambda t: 520 - 900 * (t % 0.45) + 30 * t, 9) + noise(4)[0] / 3, 0.45, 0.4, 15
    ),
}
