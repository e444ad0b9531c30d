"""A corpus of sustained synthetic vowels, laid out as a user's own folder."""

from pathlib import Path

from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import GROUPS, draw_voice
from twosec.io.audio import write_audio
from twosec.seeds import rng_for

_RATE = 16000
_PHONES = {"a": "aa", "e": "eh", "i": "iy", "o": "ao", "u": "uw"}


def write_vowels(folder: Path, num_speakers: int, seed: int) -> int:
    """SPEAKER/VOWEL.wav for men, women and children in turn. Returns the number of files."""
    mark_as_synthetic(folder)
    for number in range(num_speakers):
        group = list(GROUPS)[number % len(GROUPS)]
        speaker = f"{group}{number:02}"
        voice = draw_voice(group, rng_for(seed, speaker))
        (folder / speaker).mkdir()
        for vowel, phone in _PHONES.items():
            rng = rng_for(seed, speaker, vowel)
            script = [("h#", 0.1), (phone, 0.2), ("h#", 0.1)]
            samples = speak(voice.varied(rng, 0.5), script, _RATE, rng, intonation=0.02)
            write_audio(folder / speaker / f"{vowel}.wav", samples, _RATE)
    return num_speakers * len(_PHONES)
