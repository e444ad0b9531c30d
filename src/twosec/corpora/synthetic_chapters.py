"""Synthetic voices reading chapters, each in its own room, with a protocol like the two-second one."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from twosec.arrays import Floats
from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import Voice, draw_voice
from twosec.features.augment.degradation import DegradationSettings, degrade
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.progress import progress
from twosec.seeds import rng_for

RATE = 16000
ROOMS = DegradationSettings(
    rt60=(0.1, 0.3), direct_db=(10, 20), noise=("coloured",), snr=(25, 40), handset_db=2
)

# For each chapter of a speaker, the set and seconds of each utterance.
BACKGROUND = [[("background", 4.0)]] * 2
ENROLLED = [[("enroll", 8.0), *[("test_same", 2.0)] * 2], [("test_cross", 2.0)] * 3]


def speak_in_room(
    voice: Voice, seconds: float, rng: np.random.Generator, room: np.random.Generator
) -> Floats:
    """A random sentence. Generators in the same state give the same `room`."""
    return degrade(speak(voice.varied(rng), random_sentence(seconds, rng), RATE, rng), RATE, ROOMS, room)


def write_chapters(
    corpus: Path | str,
    background: int,
    enrolled: int,
    seed: int,
    chapters: list[list[tuple[str, float]]] = ENROLLED,
) -> None:
    """Men and women in turn. The lists go in `corpus`/protocol."""
    corpus = Path(corpus)
    sets: dict[str, list[Utterance]] = defaultdict(list)
    sexes = {}
    (corpus / "audio").mkdir()
    for number in progress(range(background + enrolled), "voices"):
        speaker = f"s{number:05d}"
        sexes[speaker] = "mf"[number % 2]
        voice = draw_voice(sexes[speaker], rng_for(seed, "voice", speaker))
        for chapter, plan in enumerate(BACKGROUND if number < background else chapters):
            for place, (name, seconds) in enumerate(plan):
                key = f"{speaker}-{chapter}-{place}"
                samples = speak_in_room(
                    voice, seconds, rng_for(seed, key), rng_for(seed, "room", speaker, chapter)
                )
                soundfile.write(corpus / "audio" / f"{key}.wav", samples, RATE, "PCM_16")
                sets[name].append(Utterance(key, speaker, f"audio/{key}.wav"))
    for name, utterances in sets.items():
        DataDir(utterances, sexes).write(corpus / "protocol" / name)
    mark_as_synthetic(corpus)
