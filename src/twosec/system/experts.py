"""Several systems behind a gate, which together work as one.

A speaker is enrolled with every expert, and each test is scored by the one expert that suits it. The experts'
scores can stand side by side because each is calibrated on its own kind of recording.

A speaker who was enrolled from calls can't be given back what the line took. So any other test is put through
the telephone band to meet them.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.features.augment.channels import telephone_band
from twosec.features.impulses import suppress_impulses
from twosec.system.conditioning import levelled
from twosec.system.front_ends.base import Speech
from twosec.system.gate import Gate
from twosec.system.recogniser import Features, System
from twosec.system.storage import Arrays, flatten, rebuild


@dataclass(frozen=True, eq=False, kw_only=True)
class Experts(System):
    """Its parts are those of all the experts in turn. So is a model, which ends in 1 if it is from calls."""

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
        return sum(expert.model_size for expert in self.experts) + 1

    @property
    def for_calls(self) -> int | None:
        """The number of the expert that was trained on the telephone band."""
        bands = [expert.settings.shared.augment.telephone_band for expert in self.experts]
        return bands.index(True) if any(bands) else None

    def features(self, speech: Speech) -> Features:
        """Loud clicks are taken out first: no expert copes with them, and they would mislead the gate."""
        speech = speech._replace(samples=levelled(suppress_impulses(speech.samples)))
        chosen = self.gate.choose(speech)
        return replace(self.experts[chosen].features(speech), expert=chosen, speech=speech)

    def enrolment_features(self, speech: Speech) -> list[Features]:
        first, *others = (
            replace(features, expert=number)
            for number, expert in enumerate(self.experts)
            for features in expert.enrolment_features(speech)
        )
        return [replace(first, speech=speech), *others]

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        by_part = [
            model
            for number, expert in enumerate(self.experts)
            for model in expert.raw_model([one for one in sessions if one.expert == number])
        ]
        recordings = [one.speech for one in sessions if one.speech]
        narrow = (one for one in recordings if not one.was_wider)  # the gate takes some thin voices for calls
        in_calls = sum(one.seconds for one in narrow if self.gate.choose(one) == self.for_calls)
        return [*by_part, np.array([2 * in_calls > sum(one.seconds for one in recordings)], np.float32)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        edges = itertools.accumulate((len(expert.parts) for expert in self.experts), initial=0)
        by_expert = [
            expert.with_moments([model[first:end] for model in raw_models])
            for expert, (first, end) in zip(self.experts, itertools.pairwise(edges), strict=True)
        ]
        return np.hstack([*by_expert, [model[-1] for model in raw_models]])

    def score_features(self, models: Floats, tests: Sequence[Features]) -> Floats:
        self.check_models(models)
        scores = np.empty((len(models), len(tests)))
        *own_models, from_calls = np.hsplit(models, np.cumsum([expert.model_size for expert in self.experts]))
        for number, (expert, own) in enumerate(zip(self.experts, own_models, strict=True)):
            if columns := [place for place, test in enumerate(tests) if test.expert == number]:
                scores[:, columns] = expert.score_features(own, [tests[place] for place in columns])
        rows, line = np.flatnonzero(from_calls), self.for_calls
        others = {
            place: test.speech for place, test in enumerate(tests) if test.speech and test.expert != line
        }
        if len(rows) and others and line is not None:
            calls = [self.experts[line].features(_as_call(speech)) for speech in others.values()]
            scores[np.ix_(rows, np.array([*others]))] = self.experts[line].score_features(
                own_models[line][rows], calls
            )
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


def _as_call(speech: Speech) -> Speech:
    return speech._replace(samples=levelled(telephone_band(speech.samples, speech.rate)))
