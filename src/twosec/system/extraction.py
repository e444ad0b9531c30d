"""The front half of a system: conditioned speech in, features out. It needs no trained back end."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from twosec.arrays import Floats
from twosec.features.augment.channels import telephone_band
from twosec.features.impulses import suppress_impulses
from twosec.features.spectral.profile import spectral_profile
from twosec.features.spectral.text_signature import text_signature
from twosec.io.data.utterance import Utterance
from twosec.io.data.utterance_audio import skipping
from twosec.system.conditioning import enrolment_copies, levelled, load_speech
from twosec.system.conf import SharedSettings, SystemSettings
from twosec.system.front_ends.base import Speech
from twosec.system.gate import Gate

IS_CALL = "is_call"
"""The measure, of a whole enrolment recording, that is 1 for a telephone call and else 0."""
IS_COPY = "is_copy"
"""The measure that only a degraded copy of enrolment speech has."""

# Anything fainter is the rounding of the file, and says nothing of the condition.
PROFILE_RANGE_DB = 60.0


@dataclass(frozen=True, eq=False)
class Features:
    """Some speech, as each part of one expert sees it."""

    by_part: list[Floats]
    seconds: float
    expert: int = 0
    measures: Mapping[str, float] = field(default_factory=dict)
    """Facts about the recording, by name. They are stored with the features."""
    traits: tuple[float, ...] = ()
    """A recording's spectral profile and text signature, if the calibration needs them."""
    speech: Speech | None = None
    """A test's audio, in case it must meet a speaker who was enrolled from calls. It is not stored."""
    prepared: Mapping[int, Floats] = field(default_factory=dict)
    """By the number of a part, what its back end would make of this test, where that is already known."""


Mapper = Callable[[Callable[[Speech], Features], Iterable[Speech]], Iterable[Features]]
"""`map`, or the like on threads."""


@dataclass(frozen=True, eq=False)
class Extractor:
    experts: list[SystemSettings]
    gate: Gate | None = None
    """Chooses among the experts, if there are several."""

    @property
    def shared(self) -> SharedSettings:
        """The experts condition audio alike, so the first one's settings serve for that."""
        return self.experts[0].shared

    @property
    def telephone_expert(self) -> int | None:
        """The number of the expert that was trained on the telephone band."""
        bands = [expert.shared.augment.telephone_band for expert in self.experts]
        return bands.index(True) if any(bands) else None

    def of_utterances(
        self, utterances: Iterable[Utterance], enrolling: bool, skipped: dict[str, str]
    ) -> Iterator[tuple[str, list[Features]]]:
        """By utterance id, a test's features or all that enrolment takes. Unusable ones go in `skipped`."""
        for utterance, speech in load_speech(utterances, self.shared, skipped):
            with skipping(utterance, skipped):
                yield utterance.id, self.of_enrolment(speech) if enrolling else [self.of_test(speech)]

    def of_test(self, speech: Speech) -> Features:
        if not self.gate:
            return self.of_recording(0, speech)
        # No expert copes with loud clicks, and they would mislead the gate.
        speech = speech._replace(samples=levelled(suppress_impulses(speech.samples)))
        return replace(self.of_recording(self.gate.choose(speech), speech), speech=speech)

    def of_enrolment(self, speech: Speech, apply: Mapper = map) -> list[Features]:
        """For every expert, as any of them may get a test."""
        by_expert = (self.with_copies(expert, speech, apply) for expert in range(len(self.experts)))
        whole, *others = itertools.chain(*by_expert)
        if self.gate:
            # The gate takes some thin voices for calls, so the recording's bandwidth has a say too.
            is_call = not speech.was_wider and self.gate.choose(speech) == self.telephone_expert
            whole = replace(whole, measures={**whole.measures, IS_CALL: float(is_call)})
        return [whole, *others]

    def as_call(self, expert: int, speech: Speech) -> Features:
        narrow = levelled(telephone_band(speech.samples, speech.rate))
        return self.of_recording(expert, speech._replace(samples=narrow))

    def for_expert(self, expert: int, speech: Speech) -> Features:
        settings = self.experts[expert]
        frames = {front_end: front_end.compute(speech) for front_end in settings.front_ends}
        return Features([frames[part.features] for part in settings.parts], speech.seconds, expert)

    def of_recording(self, expert: int, speech: Speech) -> Features:
        """The parts' features, and what the calibration needs besides."""
        features = self.for_expert(expert, speech)
        if not self.experts[expert].shared.calibration.simulates:
            return features
        profile = spectral_profile(speech.samples, speech.rate, PROFILE_RANGE_DB)
        traits = np.append(profile, text_signature(speech.samples, speech.rate)).round(3)
        return replace(features, traits=tuple(traits.tolist()))

    def with_copies(self, expert: int, speech: Speech, apply: Mapper = map) -> list[Features]:
        """An enrolment recording, then its degraded cuts."""

        def features(version: Speech) -> Features:
            if version is speech:
                return self.of_recording(expert, speech)
            return replace(self.for_expert(expert, version), measures={IS_COPY: 1.0})

        copies = enrolment_copies(speech, self.experts[expert].shared)
        return list(apply(features, itertools.chain([speech], copies)))


def side_of(sessions: Sequence[Features]) -> Floats:
    """What calibration knows of one side of a trial: its seconds, then its mean traits if it has any."""
    recordings = [session for session in sessions if IS_COPY not in session.measures]
    if len(recordings) == 1:
        return np.array([recordings[0].seconds, *recordings[0].traits])
    seconds = [recording.seconds for recording in recordings]
    return np.append(sum(seconds), np.average([each.traits for each in recordings], 0, seconds))
