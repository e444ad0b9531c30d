"""A trained system: audio in, speaker models and scores out.

    system = System.load(Path("exp/best/system.npz"))
    models = np.stack([system.enroll([read_audio(path) for path in paths]) for paths in speakers])
    scores = system.score(models, [read_audio(test)])

A system has one expert, or several behind a gate. Then a speaker is enrolled with every expert, and each test
is scored by the expert that suits it. Their scores can stand side by side because each is calibrated on its
kind of recording.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Self

import numpy as np

from twosec.arrays import Bools, Floats, stack_padded
from twosec.errors import UserError
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.network import NETWORK_FILE, carry_network, read_network
from twosec.models.background import batches
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.conditioning import Sound, condition
from twosec.system.conf import SystemSettings
from twosec.system.expert import Expert
from twosec.system.extraction import IS_CALL, Extractor, Features
from twosec.system.front_ends.base import Speech
from twosec.system.front_ends.network import PretrainedNetwork
from twosec.system.gate import Gate
from twosec.system.packing import pack, unpack
from twosec.system.part import TESTS_PER_BLOCK, Part
from twosec.system.storage import Arrays, flatten, prefixed, rebuild, under

FILE_KIND, FILE_VERSION = "system", 2


@dataclass(frozen=True, eq=False)
class System:
    """A speaker model joins the experts' models. With a gate, a flag for telephone enrolment follows.

    After that, packed, come the ends of any experts' models that differ in size.
    """

    experts: list[Expert]
    gate: Gate | None = None

    @cached_property
    def extractor(self) -> Extractor:
        return Extractor([expert.settings for expert in self.experts], self.gate)

    @property
    def settings(self) -> SystemSettings:
        """The first expert's. All of them condition audio alike."""
        return self.experts[0].settings

    @property
    def parts(self) -> list[Part]:
        return [part for expert in self.experts for part in expert.parts]

    @property
    def networks(self) -> list[PretrainedNetwork]:
        front_ends = (front_end for expert in self.experts for front_end in expert.settings.front_ends)
        return [front_end for front_end in front_ends if isinstance(front_end, PretrainedNetwork)]

    @property
    def is_calibrated(self) -> bool:
        """Whether scores are natural-log likelihood ratios."""
        return all(expert.calibration for expert in self.experts)

    @property
    def knows_conditions(self) -> bool:
        """Whether its ratios allow for strangers who share a line, a noise or a microphone."""
        return all(expert.conditions for expert in self.experts)

    @property
    def greatest_llr(self) -> float:
        """The natural-log ratio that its scores approach and never pass."""
        bounds = (expert.conditions.bounds[1] if expert.conditions else np.inf for expert in self.experts)
        return float(min(bounds))

    @property
    def fixed_size(self) -> bool:
        """Whether all speaker models are of one size. If not, stack them with `arrays.stack_padded`."""
        return all(expert.fixed_size for expert in self.experts)

    @property
    def model_size(self) -> int:
        """Of every speaker model or, if they differ in size, of the part that they all have."""
        return sum(expert.model_size for expert in self.experts) + bool(self.gate)

    def enroll(self, recordings: Iterable[Sound]) -> Floats:
        """One speaker's model, float32 [model_size]. Raises UnusableAudio."""
        conditioned = (condition(sound, self.settings.shared) for sound in recordings)
        sessions = [features for speech in conditioned for features in self.extractor.of_enrolment(speech)]
        return np.asarray(self.with_moments([self.raw_model(sessions)])[0])

    def score(self, models: Floats, tests: Iterable[Sound]) -> Floats:
        """[models, model_size] against each test: [models, tests]. Raises UnusableAudio."""
        features = (self.features(condition(sound, self.settings.shared)) for sound in tests)
        columns = [self.score_features(models, block) for block in batches(features, TESTS_PER_BLOCK)]
        return np.hstack([np.empty((len(models), 0)), *columns])

    def features(self, speech: Speech) -> Features:
        """Of a test that is already conditioned."""
        return self.extractor.of_test(speech)

    def raw_model(self, sessions: Sequence[Features]) -> list[Floats]:
        """A speaker's model in each part's back end, from the enrolment features of all the recordings."""
        by_part = [
            model
            for number, expert in enumerate(self.experts)
            for model in expert.raw_model([session for session in sessions if session.expert == number])
        ]
        if not self.gate:
            return by_part
        recordings = [session for session in sessions if IS_CALL in session.measures]
        call_seconds = sum(recording.seconds * recording.measures[IS_CALL] for recording in recordings)
        mostly_calls = 2 * call_seconds > sum(recording.seconds for recording in recordings)
        return [*by_part, np.array([mostly_calls], np.float32)]

    def with_moments(self, raw_models: Sequence[Sequence[Floats]]) -> Floats:
        """Whole models [speakers, model_size]: the raw ones, with what score normalisation needs."""
        edges = itertools.accumulate((len(expert.parts) + 2 for expert in self.experts), initial=0)
        by_expert = [
            expert.with_moments([model[first:end] for model in raw_models])
            for expert, (first, end) in zip(self.experts, itertools.pairwise(edges), strict=True)
        ]
        if not self.gate:
            return by_expert[0]
        pairs = list(zip(self.experts, by_expert, strict=True))
        columns = [models[:, : expert.model_size] for expert, models in pairs]
        columns.append(np.stack([model[-1] for model in raw_models]))
        if not self.fixed_size:
            tails = [models[:, expert.model_size :, None] for expert, models in pairs]
            columns.append(stack_padded([*map(pack, zip(*tails, strict=True))]))
        return np.hstack(columns)

    def score_features(
        self, models: Floats, tests: Sequence[Features], wanted: Bools | None = None
    ) -> Floats:
        """[models, tests]. Given `wanted`, of that shape, only its trials are scored: ignore the rest."""
        self.check_models(models)
        scores, by_expert = np.empty((len(models), len(tests))), self._by_expert(models)
        for number, (expert, expert_models) in enumerate(zip(self.experts, by_expert, strict=True)):
            if columns := [place for place, test in enumerate(tests) if test.expert == number]:
                scores[:, columns] = expert.score_features(
                    expert_models,
                    [tests[place] for place in columns],
                    None if wanted is None else wanted[:, columns],
                )
        rows, telephone = np.flatnonzero(self.is_from_calls(models)), self.extractor.telephone_expert
        columns = [place for place, test in enumerate(tests) if test.expert != telephone]
        if len(rows) and columns and telephone is not None:
            calls = [self.extractor.as_call(telephone, _audio_of(tests[place])) for place in columns]
            trials = np.ix_(rows, np.array(columns))
            scores[trials] = self.experts[telephone].score_features(
                by_expert[telephone][rows], calls, None if wanted is None else wanted[trials]
            )
        return scores

    def _by_expert(self, models: Floats) -> list[Floats]:
        if not self.gate:
            return [models]
        *heads, _ = np.hsplit(models, np.cumsum([expert.model_size for expert in self.experts]))
        if self.fixed_size:
            return heads
        tails = zip(*map(unpack, models[:, self.model_size :]), strict=True)
        return [
            np.hstack([head, stack_padded([*map(np.ravel, tail)])])
            for head, tail in zip(heads, tails, strict=True)
        ]

    def is_from_calls(self, models: Floats) -> Floats:
        """[models]: 1 for a speaker who was enrolled from calls, and else 0.

        What the line took can't be given back, so tests go through the telephone band to meet such a speaker.
        """
        return models[:, self.model_size - 1] if self.gate else np.zeros(len(models))

    def check_models(self, models: Floats) -> None:
        if models.ndim != 2 or np.sign(models.shape[1] - self.model_size) != (0 if self.fixed_size else 1):
            raise UserError("these speaker models were made by another system; enrol the speakers again")

    @property
    def has_vectors(self) -> bool:
        return all(part.backend.has_vectors for part in self.experts[self._vector_expert].parts)

    def embed(self, sound: Sound) -> Floats:
        """A recording as a float32 unit vector, to compare by cosine. Raises UnusableAudio."""
        return self.vector(condition(sound, self.settings.shared))

    def vector(self, speech: Speech) -> Floats:
        """`embed`, for speech that is already conditioned."""
        return self.vector_of(self.extractor.for_expert(self._vector_expert, speech))

    def vector_of(self, features: Features) -> Floats:
        """The unit vectors of the parts, joined. Parts that differ only in their enrolment count once."""
        if not self.has_vectors:
            raise UserError("this system gives no vectors; use --backend=supervector, ivector or embedding")
        expert = self.experts[features.expert]
        parts = zip(expert.settings.parts, expert.parts, features.by_part, strict=True)
        distinct = {(conf.features, conf.model): (part, frames) for conf, part, frames in parts}
        by_part = [part.backend.vector(frames) for part, frames in distinct.values()]
        return np.asarray(unit_length(np.hstack([*map(unit_length, by_part)])), np.float32)

    @property
    def _vector_expert(self) -> int:
        """Vectors of different experts can't be compared, so the same one makes them all."""
        return self.extractor.telephone_expert or 0

    def save(self, path: Path | str) -> None:
        deflated = self.settings.shared.precision == "compact"
        save_arrays(path, FILE_KIND, FILE_VERSION, self.to_arrays(), deflated)

    @classmethod
    def load(cls, path: Path | str, content: IO[bytes] | None = None) -> Self:
        arrays = load_arrays(path, FILE_KIND, FILE_VERSION, content)
        try:
            system = cls.from_arrays(arrays)
        except (KeyError, ValueError, UserError) as error:
            raise UserError(f"{path} is damaged or from another twosec ({error}); train it again") from None
        if not content and (beside := Path(path).with_name(NETWORK_FILE)).is_file():
            for network in system.networks:
                carry_network(str(beside), network.sha256, partial(read_network, beside, network.sha256))
        return system

    def to_arrays(self, rounded: bool = True) -> Arrays:
        if not self.gate:
            return self.experts[0].to_arrays(rounded)
        arrays = flatten(self.gate, "gate")
        for number, expert in enumerate(self.experts):
            arrays |= prefixed(expert.to_arrays(rounded), f"expert{number}")
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        if "conf" in arrays:
            return cls([Expert.from_arrays(arrays)])
        gate = rebuild(Gate, arrays, "gate")
        return cls([Expert.from_arrays(under(arrays, f"expert{n}")) for n in range(len(gate.offsets))], gate)


def _audio_of(test: Features) -> Speech:
    if test.speech is None:
        raise UserError("speakers who were enrolled from calls need the tests' audio, not stored features")
    return test.speech
