"""Training the perceptron that tells speech from other sounds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.scenes import random_scene
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.features.framing import resample
from twosec.features.vad.cues import RATE, measure_cues
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance_audio import load_utterances
from twosec.progress import progress
from twosec.seeds import rng_for
from twosec.settings import Settings, option

_HIDDEN = (96, 32)
_EVERY = 3  # neighbouring steps are nearly alike
_SYNTHESIS_RATE = 16000


@dataclass(frozen=True)
class DetectorSettings(Settings):
    scenes: int = option(16000, "how many random scenes of speech and other sounds to learn from", minimum=20)
    synthetic_voices: int = option(60, "added to the real ones, for the recipes' demonstrations", minimum=0)
    epochs: int = option(10, "passes over the scenes at each of two learning rates", minimum=1)
    seed: int = option(0, "fixes the scenes and the training")


def train_detector(data: DataDir, settings: DetectorSettings) -> list[Floats]:
    """The layers that features/vad/detector.py loads."""
    return fit_layers(*examples(load_voices(data, settings), settings), settings)


def load_voices(data: DataDir, settings: DetectorSettings) -> list[Floats]:
    voices = [resample(*audio, RATE) for _, audio in load_utterances(data.utterances, {})]
    for index in range(settings.synthetic_voices):
        rng = rng_for(settings.seed, "detector voice", index)
        samples = speak(draw_voice("mf"[index % 2], rng), random_sentence(6, rng), _SYNTHESIS_RATE, rng)
        voices.append(resample(samples, _SYNTHESIS_RATE, RATE))
    return voices


def examples(voices: Sequence[Floats], settings: DetectorSettings) -> tuple[Floats, Ints]:
    cues, sounds = [], []
    for index in progress(range(settings.scenes), "scenes"):
        samples, labels = random_scene(voices, rng_for(settings.seed, "scene", index))
        if samples.min() < samples.max():
            cues.append(measure_cues(samples)[index % _EVERY :: _EVERY].copy())
            sounds.append(labels[index % _EVERY :: _EVERY])
    return np.vstack(cues), np.concatenate(sounds)


def fit_layers(cues: Floats, sounds: Ints, settings: DetectorSettings) -> list[Floats]:
    """It overwrites the cues."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, deviation = cues.mean(axis=0, dtype=float), cues[::10].std(axis=0, dtype=float)
    cues -= mean
    cues /= deviation
    network = MLPClassifier(_HIDDEN, alpha=0.05, warm_start=True, max_iter=settings.epochs, tol=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for learning_rate in (2e-3, 2e-4):
            network.set_params(learning_rate_init=learning_rate, batch_size=512, random_state=settings.seed)
            network.fit(cues, sounds)
    weights, biases = network.coefs_, network.intercepts_
    weights[0] = weights[0] / deviation[:, None]
    biases[0] = biases[0] - mean @ weights[0]
    return [np.vstack(layer).astype(np.float32) for layer in zip(weights, biases, strict=True)]
