"""A corpus of sustained synthetic vowels, laid out as a user's own folder."""

from dataclasses import replace
from pathlib import Path

from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import GROUPS, Voice, draw_voice
from twosec.io.audio import write_audio
from twosec.seeds import rng_for

_RATE = 16000
_PHONES = {"a": "aa", "e": "eh", "i": "iy", "o": "ao", "u": "uw"}
# A power of the open quotient, and factors on the abruptness of closure and on the aspiration noise.
_PHONATIONS = {"breathy": (0.35, 0.3, 4.0), "modal": (1.0, 1.0, 1.0), "pressed": (1.9, 2.0, 0.5)}


def write_vowels(folder: Path, num_speakers: int, seed: int, phonations: bool = False) -> int:
    """SPEAKER/VOWEL.wav or SPEAKER/PHONATION/VOWEL.wav for men, women and children. Returns their number."""
    mark_as_synthetic(folder)
    count = 0
    for number in range(num_speakers):
        group = list(GROUPS)[number % len(GROUPS)]
        speaker = f"{group}{number:02}"
        voice = draw_voice(group, rng_for(seed, speaker))
        manners = {f"{speaker}/{name}": _phonate(voice, name) for name in _PHONATIONS}
        for subfolder, manner in (manners if phonations else {speaker: voice}).items():
            (folder / subfolder).mkdir(parents=True)
            for vowel, phone in _PHONES.items():
                rng = rng_for(seed, subfolder, vowel)
                script = [("h#", 0.1), (phone, 0.2), ("h#", 0.1)]
                samples = speak(manner.varied(rng, 0.5), script, _RATE, rng, intonation=0.02)
                write_audio(folder / subfolder / f"{vowel}.wav", samples, _RATE)
                count += 1
    return count


def _phonate(voice: Voice, phonation: str) -> Voice:
    """Each type is relative to the speaker's own voice, so one's pressed may be another's modal."""
    open_quotient, closure, noise = _PHONATIONS[phonation]
    return replace(
        voice,
        open_quotient=voice.open_quotient**open_quotient,
        closure_hertz=voice.closure_hertz * closure,
        breathiness=voice.breathiness * noise,
    )
