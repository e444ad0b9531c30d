"""Synthetic voices in the layout of LDC's TIMIT."""

import itertools
import string
from pathlib import Path

import soundfile

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.io.text import write_lines
from twosec.progress import progress
from twosec.recipes.timit.corpus import LABEL_RATE
from twosec.seeds import rng_for

# Each sentence's typical seconds of speech.
SENTENCES = {"SA1": 2.8, "SA2": 2.3, "SI1": 2.8, "SI2": 2.8, "SI3": 2.8} | {
    f"SX{n}": 2.0 for n in range(1, 6)
}


def write_timit(corpus: Path, speakers: int, seed: int) -> None:
    """Men and women in turn, over the eight dialect regions, as in NLTK's sample."""
    initials = map("".join, itertools.product(string.ascii_uppercase, repeat=3))
    for number in progress(range(speakers), "voices"):
        sex = "mf"[number % 2]
        folder = corpus / "TRAIN" / f"DR{number // 2 % 8 + 1}" / f"{sex.upper()}{next(initials)}0"
        folder.mkdir(parents=True)
        voice = draw_voice(sex, rng_for(seed, "voice", folder.name))
        for name, seconds in SENTENCES.items():
            rng = rng_for(seed, folder.name, name)
            script = random_sentence(seconds, rng_for(seed, name) if name.startswith("SA") else rng)
            samples = speak(voice.varied(rng), script, LABEL_RATE, rng)
            soundfile.write(folder / f"{name}.WAV", samples, LABEL_RATE, "PCM_16", format="NIST")
            edges = [
                round(time * LABEL_RATE)
                for time in itertools.accumulate((length for _, length in script), initial=0.0)
            ]
            lines = (
                f"{first} {end} {phone}"
                for (first, end), (phone, _) in zip(itertools.pairwise(edges), script, strict=True)
            )
            write_lines(folder / f"{name}.PHN", lines)
    mark_as_synthetic(corpus)
