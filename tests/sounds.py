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
