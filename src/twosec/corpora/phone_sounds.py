"""What the synthesiser's phones sound like, under TIMIT's labels, and nonsense sentences made of them."""

from typing import NamedTuple

import numpy as np

Script = list[tuple[str, float]]
"""Phones with their lengths in seconds."""


class Sound(NamedTuple):
    """A man's targets, in Hz, and the strengths of the two sources."""

    f1: float
    f2: float
    f3: float
    noise_peak: float = 3000
    voicing: float = 1
    noise: float = 0


VOWELS = {
    "iy": Sound(280, 2280, 3000),
    "ih": Sound(400, 2000, 2600),
    "ey": Sound(470, 2090, 2690),
    "eh": Sound(550, 1820, 2520),
    "ae": Sound(660, 1740, 2440),
    "aa": Sound(740, 1150, 2460),
    "ao": Sound(590, 880, 2450),
    "ah": Sound(630, 1200, 2450),
    "ow": Sound(490, 900, 2450),
    "uh": Sound(450, 1060, 2300),
    "uw": Sound(320, 900, 2280),
    "er": Sound(480, 1360, 1700),
    "ax": Sound(500, 1450, 2480, voicing=0.7),
}
CONSONANTS = {
    "m": Sound(260, 1000, 2200, voicing=0.45),
    "n": Sound(270, 1500, 2600, voicing=0.45),
    "l": Sound(360, 1050, 2800, voicing=0.6),
    "r": Sound(380, 1150, 1500, voicing=0.6),
    "w": Sound(300, 650, 2200, voicing=0.55),
    "y": Sound(260, 2100, 3000, voicing=0.55),
    "z": Sound(250, 1500, 2600, 5200, 0.25, 0.1),
    "v": Sound(240, 1100, 2200, 6000, 0.3, 0.02),
    "s": Sound(320, 1500, 2600, 5200, 0, 0.2),
    "sh": Sound(300, 1850, 2700, 3000, 0, 0.25),
    "f": Sound(340, 1100, 2200, 6000, 0, 0.04),
    "hh": Sound(500, 1500, 2500, 1600, 0, 0.05),
}
STOPS = {
    "p": Sound(400, 1000, 2200, 1100, 0, 0.08),
    "t": Sound(400, 1700, 2600, 4000, 0, 0.15),
    "k": Sound(320, 1900, 2500, 2000, 0, 0.12),
    "b": Sound(220, 1000, 2200, 1100, 0.3, 0.05),
    "d": Sound(220, 1700, 2600, 3800, 0.3, 0.08),
}
CLOSURES = {f"{stop}cl": sound._replace(voicing=sound.voicing / 3, noise=0) for stop, sound in STOPS.items()}
SILENCES = dict.fromkeys(("h#", "pau"), Sound(500, 1500, 2500, voicing=0))
SOUNDS = VOWELS | CONSONANTS | STOPS | CLOSURES | SILENCES


def random_sentence(seconds: float, rng: np.random.Generator) -> Script:
    """Syllables that last about `seconds`, with silence before and after."""
    script: Script = []

    def add(phone: str, typical_seconds: float) -> None:
        script.append((phone, typical_seconds * rng.lognormal(0, 0.25)))

    def pick(phones: list[str]) -> str:
        return phones[rng.integers(len(phones))]

    while sum(length for _, length in script) < seconds:
        for _ in range(rng.integers(1, 3)):
            if (consonant := pick([*CONSONANTS, *STOPS])) in STOPS:
                add(f"{consonant}cl", 0.045)
            add(consonant, 0.04 if consonant in STOPS else 0.075)
        add(pick([*VOWELS]), 0.115)
        if rng.random() < 0.03:
            add("pau", 0.15)
    return [("h#", rng.uniform(0.1, 0.2)), *script, ("h#", rng.uniform(0.1, 0.2))]
