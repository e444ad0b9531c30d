"""The thesis's methods for its telephone case, on each call's vowel frames.

Two calls and a background of other speakers are three classes for a frame classifier. If the calls share a
speaker, it should confuse the first two. Or each speaker gets a small mixture, and calls are left out in
turn.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.evaluation.classification import Confusion
from twosec.evaluation.cross_validation import cross_validate, frame_folds
from twosec.models.classifiers.learners import ClassifierSettings
from twosec.models.gmm.speakers import SpeakerGmms
from twosec.models.gmm.training import GmmSettings
from twosec.seeds import rng_for
from twosec.settings import Settings, option

CLASSES = ("a", "b", "background")


@dataclass(frozen=True)
class ThesisSettings(Settings):
    vectors: int = option(55, "from a compared call, and for a speaker's mixture", minimum=10)
    background_vectors: int = option(10, "from each call in the background", minimum=1)
    num_gauss: int = option(8, "Gaussians in a speaker's mixture", minimum=1)
    pairs: int = option(20, "most pairs of one speaker, and of two, that the classifiers meet", minimum=1)
    seed: int = option(0, "fixes the choice of pairs and vectors")


@dataclass(frozen=True, eq=False)
class ThesisCase:
    frames: Mapping[str, Floats]
    """[frames, dim] by call, at least `vectors` each."""
    speakers: Mapping[str, str]
    settings: ThesisSettings

    def pairs(self) -> list[tuple[str, str]]:
        """Some pairs of one speaker, then some of two. Each leaves a speaker for the background."""
        calls, spare = sorted(self.speakers), len(set(self.speakers.values())) - 1
        every = [(a, b) for place, a in enumerate(calls) for b in calls[place + 1 :]]
        every = [every[place] for place in rng_for(self.settings.seed, "pairs").permutation(len(every))]
        same = [pair for pair in every if self.is_same(*pair) and spare > 0]
        different = [pair for pair in every if not self.is_same(*pair) and spare > 1]
        return sorted(same[: self.settings.pairs]) + sorted(different[: self.settings.pairs])

    def is_same(self, a: str, b: str) -> bool:
        return self.speakers[a] == self.speakers[b]

    def three_classes(self, a: str, b: str) -> tuple[Floats, Ints]:
        """The vectors, and the place of each one's class in CLASSES."""
        others = [
            call for call in sorted(self.speakers) if not (self.is_same(a, call) or self.is_same(b, call))
        ]
        background = np.vstack([self._draw([call], self.settings.background_vectors) for call in others])
        # Each coefficient is limited: dropping whole vectors for any one of 13 would leave under 1 %.
        mean, deviation = background.mean(axis=0), background.std(axis=0)
        parts = [self._draw([call], self.settings.vectors) for call in (a, b)]
        parts.append(background.clip(mean - deviation, mean + deviation))
        return np.vstack(parts), np.repeat(np.arange(3), [*map(len, parts)])

    def confusion(self, a: str, b: str, classifier: ClassifierSettings) -> Ints:
        """[true, decided] counts in Weka's ten-fold cross-validation."""
        vectors, labels = self.three_classes(a, b)
        decided = cross_validate(vectors, labels, frame_folds(labels), classifier).argmax(axis=1)
        return Confusion.of(labels, decided).counts

    def identify(self, calls: Sequence[str]) -> list[str]:
        """The speaker whose mixture suits each call best. No mixture is trained on the call that it meets."""
        every = {name: self._calls_of(name) for name in sorted(set(self.speakers.values()))}
        gmms = functools.cache(self._train)
        decided = []
        for call in calls:
            others = {name: tuple(key for key in keys if key != call) for name, keys in every.items()}
            test = self._draw([call], self.settings.vectors)
            scores = {name: gmms(keys).score([test]).item() for name, keys in others.items() if keys}
            decided.append(max(scores, key=scores.__getitem__))
        return decided

    def _calls_of(self, speaker: str) -> list[str]:
        return sorted(call for call, name in self.speakers.items() if name == speaker)

    def _train(self, calls: tuple[str, ...]) -> SpeakerGmms:
        speaker = self._draw(calls, self.settings.vectors), rng_for(self.settings.seed, "mixture", *calls)
        return SpeakerGmms.train([speaker], GmmSettings(self.settings.num_gauss))

    def _draw(self, calls: Sequence[str], count: int) -> Floats:
        frames = np.vstack([self.frames[call] for call in calls])
        return frames[rng_for(self.settings.seed, "vectors", *calls).permutation(len(frames))[:count]]


def mutual_confusion(counts: Ints) -> float:
    """The share of the two calls' vectors that went to the other call: the thesis's sign of one speaker."""
    return float((counts[0, 1] + counts[1, 0]) / counts[:2].sum())
