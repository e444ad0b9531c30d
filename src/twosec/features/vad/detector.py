"""What is heard in each 40 ms: speech, a pause, noise or music. A small perceptron decides from the cues.

local/train_sound_detector.py makes its weights.
"""

import functools
from enum import IntEnum
from pathlib import Path

import numpy as np

from twosec.arrays import Floats
from twosec.features.framing import resample
from twosec.features.vad.cues import RATE, STEPS_PER_SECOND, measure_cues

WEIGHTS = Path(__file__).with_name("detector.npz")


class Sound(IntEnum):
    SPEECH = 0
    PAUSE = 1
    """Silence, or the background that speech stands out of."""
    NOISE = 2
    MUSIC = 3
    """With song, sirens and tones."""


def sound_posteriors(samples: Floats, rate: int) -> Floats:
    """[steps, sounds]. The steps cover the samples, so the last may be short."""
    steps = -(-len(samples) * STEPS_PER_SECOND // rate)
    narrow = resample(samples / max(np.abs(samples).max(), 1e-30), rate, RATE)
    if steps < 3 or samples.min() == samples.max() or narrow.min() == narrow.max():
        return np.tile(np.eye(len(Sound))[Sound.PAUSE], (steps, 1))
    *hidden, last = _layers()
    values = measure_cues(narrow)
    for layer in hidden:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    logits = values @ last[:-1] + last[-1]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray((odds / odds.sum(axis=1, keepdims=True)).take(np.arange(steps), axis=0, mode="clip"))


@functools.cache
def _layers() -> list[Floats]:
    """Each is [inputs + 1, outputs], with the biases last."""
    with np.load(WEIGHTS) as arrays:
        return [arrays[name] for name in arrays.files]
