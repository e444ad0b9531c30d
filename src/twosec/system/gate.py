"""Which expert a test belongs to: logistic regression on its spectral profile."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.features.spectral.profile import spectral_profile
from twosec.io.data.directory import DataDir
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.seeds import rng_for
from twosec.system.conditioning import babble_voices, cut, degraded, load_speech
from twosec.system.conf import SharedSettings
from twosec.system.front_ends.base import Speech

FILE_KIND, FILE_VERSION = "gate", 1

TRAINING_UTTERANCES = 300
CUTS_PER_UTTERANCE = 3
CUT_SECONDS = 2.0
CUT_WEIGHT = 0.1  # against the penalty on large weights


@dataclass(frozen=True, eq=False)
class Gate:
    weights: Floats
    """[experts, profile]"""
    offsets: Floats

    def choose(self, speech: Speech) -> int:
        return int(np.argmax(self.weights @ _profile(speech) + self.offsets))

    def save(self, path: Path | str) -> None:
        save_arrays(path, FILE_KIND, FILE_VERSION, vars(self))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        return cls(**load_arrays(path, FILE_KIND, FILE_VERSION))


def train_gate(experts: Sequence[SharedSettings], data: DataDir) -> Gate:
    """On cuts of the background, each degraded as each expert's training speech is."""
    from sklearn.linear_model import LogisticRegression

    order = rng_for(experts[0].seed, "gate").permutation(len(data))[:TRAINING_UTTERANCES]
    loaded = load_speech((data.utterances[place] for place in np.sort(order)), experts[0], {})
    voices = [
        list(babble_voices(data, shared).values()) if shared.augment.has_babble else [] for shared in experts
    ]
    profiles = np.array(
        [
            _profile(degraded(piece, shared, "gate", utterance.id, place, voices=babble))
            for utterance, speech in loaded
            for place, piece in enumerate(itertools.islice(cut(speech, CUT_SECONDS), CUTS_PER_UTTERANCE))
            for shared, babble in zip(experts, voices, strict=True)
        ],
        np.float64,
    )
    mean = profiles.mean(axis=0)
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        profiles - mean, np.arange(len(profiles)) % len(experts), np.full(len(profiles), CUT_WEIGHT)
    )
    weights, offsets = fitted.coef_, fitted.intercept_ - fitted.coef_ @ mean
    if len(experts) == 2:  # scikit-learn then gives only the second class's odds against the first
        weights, offsets = np.vstack([0 * weights, weights]), np.append(0, offsets)
    return Gate(weights, offsets)


def _profile(speech: Speech) -> Floats:
    return spectral_profile(speech.samples, speech.rate)
