"""Several systems behind a gate, which together work as one.

A speaker is enrolled with every expert, and each test is scored by the one expert that suits it. The experts'
scores can stand side by side because each is calibrated on its own kind of recording.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.features.impulses import suppress_impulses
from twosec.system.conditioning import levelled
from twosec.system.front_ends.base import Speech
from twosec.system.gate import Gate
from twosec.system.recogniser import Features, System
from twosec.system.storage import Arrays, flatten, rebuild


@dataclass(frozen=True, eq=False, kw_only=True)
class Experts(System):
    """Its parts are those of all the experts in turn, and so is a speaker's model."""

    experts: list[System]
    gate: Gate

    @classmethod
    def of(cls, experts: list[System], gate: Gate) -> Self:
        """The experts condition audio alike, so the first one's settings serve for that."""
        parts = [part for expert in experts for part in expert.parts]
        return cls(experts[0].settings, parts, experts[0].cohort_moments, experts=experts, gate=gate)

    @property
    def is_calibrated(self) -> bool:
        return all(expert.is_calibrated for expert in self.experts)

    @property
    def model_size(self) -> int:
        return sum(expert.model_size for expert in self.experts)

    def features(self, speech: Speech) -> Features:
        """Loud clicks are taken out first: no expert copes with them, and they would mislead the gate."""
        speech = speech._replace(samples=levelled(suppress_impulses(speech.samples)))
        chosen = self.gate.choose(speech)
        return replace(self.experts[chosen].features(speech), expert=chosen)

    def enrolment_features(self, speech: Speech) -> list[Features]:
        return [
            replace(features, expert=number)
            for number, expert in enumerate(self.experts)
            for features in expert.enrolment_features(speech)
        ]

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        return [
            model
            for number, expert in enumerate(self.experts)
            for model in expert.raw_model([one for one in sessions if one.expert == number])
        ]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        edges = itertools.accumulate((len(expert.parts) for expert in self.experts), initial=0)
        return np.hstack(
            [
                expert.with_moments([model[first:end] for model in raw_models])
                for expert, (first, end) in zip(self.experts, itertools.pairwise(edges), strict=True)
            ]
        )

    def score_features(self, models: Floats, tests: Sequence[Features]) -> Floats:
        self.check_models(models)
        scores = np.empty((len(models), len(tests)))
        own_models = np.hsplit(models, np.cumsum([expert.model_size for expert in self.experts])[:-1])
        for number, (expert, own) in enumerate(zip(self.experts, own_models, strict=True)):
            if columns := [place for place, test in enumerate(tests) if test.expert == number]:
                scores[:, columns] = expert.score_features(own, [tests[place] for place in columns])
        return scores

    def to_arrays(self) -> Arrays:
        return flatten(self.gate, "gate") | {
            f"expert{number}.{name}": array
            for number, expert in enumerate(self.experts)
            for name, array in expert.to_arrays().items()
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        gate = rebuild(Gate, arrays, "gate")
        own_arrays = (
            {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
            for prefix in (f"expert{number}." for number in range(len(gate.offsets)))
        )
        return cls.of([*map(System.from_arrays, own_arrays)], gate)
