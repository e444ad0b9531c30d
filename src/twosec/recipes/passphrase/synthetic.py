"""Synthetic voices saying a few fixed phrases, each time at another pace and in another room."""

import itertools
from pathlib import Path

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.synthetic_chapters import RATE, ROOMS
from twosec.corpora.voices import draw_voice
from twosec.features.augment.degradation import degrade
from twosec.io.audio import write_audio
from twosec.progress import progress
from twosec.seeds import rng_for

PHRASE_SECONDS = 1.0
TAKES = ("enroll", "enroll", "enroll", "test", "test", "test")


def write_phrases(corpus: Path, speakers: int, phrases: int, seed: int) -> None:
    """Men and women in turn, laid out as a user's folder."""
    scripts = {
        f"phrase{number + 1}": random_sentence(PHRASE_SECONDS, rng_for(seed, "phrase", number))
        for number in range(phrases)
    }
    for number in progress(range(speakers), "voices"):
        speaker = f"s{number:03d}"
        voice = draw_voice("mf"[number % 2], rng_for(seed, "voice", speaker))
        for phrase, (take, use) in itertools.product(scripts, enumerate(TAKES, 1)):
            rng = rng_for(seed, speaker, phrase, take)
            pace = rng.lognormal(0, 0.1)
            script = [(phone, seconds * pace * rng.lognormal(0, 0.15)) for phone, seconds in scripts[phrase]]
            samples = degrade(speak(voice.varied(rng), script, RATE, rng), RATE, ROOMS, rng)
            (folder := corpus / use / speaker).mkdir(parents=True, exist_ok=True)
            write_audio(folder / f"{phrase}_{take}.wav", samples, RATE)
    mark_as_synthetic(corpus)
