"""The speech that a system is calibrated on: that of background speakers who are held out of training.

Each such speaker's recordings are dealt into a few sessions, and every session gives a model and some tests.
A speaker with one recording has it halved, which flatters the scores.
"""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.io.archive import Row
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.progress import progress
from twosec.seeds import rng_for
from twosec.system.conditioning import cut, degraded, load_speech
from twosec.system.conf import SharedSettings
from twosec.system.front_ends.base import Speech
from twosec.system.stored_features import FeatureLayout, StoredFeatures

SESSIONS = 3
SESSION_SECONDS = 30
TESTS_PER_LENGTH = 6
LEAST_SPEAKERS = 3
GREATEST_SHARE = 0.25


class CalibrationSession(NamedTuple):
    expert: int
    speaker: str
    number: int

    def owner(self, use: str) -> str:
        """The label of its stored features for this use: `enroll` or `test`."""
        return f"{self.expert} {self.speaker} {self.number} {use}"


def stored_sessions(stored: StoredFeatures, expert: int) -> list[CalibrationSession]:
    return [
        CalibrationSession(expert, speaker, int(number))
        for of_expert, speaker, number, use in map(str.split, stored.owners)
        if int(of_expert) == expert and use == "enroll"
    ]


def choose_held_out(data: DataDir, shared: SharedSettings) -> DataDir:
    """Speakers with several recordings come first."""
    speakers = data.by_speaker()
    count = min(shared.calibration.speakers, int(GREATEST_SHARE * len(speakers)))
    if count < LEAST_SPEAKERS:
        raise UserError(
            f"calibration holds out {LEAST_SPEAKERS} speakers or more, and at most {GREATEST_SHARE:.0%} of "
            f"the {len(speakers)} in the background; give more speakers, or set --calibration.speakers=0"
        )
    order = sorted(speakers, key=lambda speaker: rng_for(shared.seed, "held out", speaker).random())
    several = [speaker for speaker in order if len(_recordings(speakers[speaker])) > 1]
    chosen = (
        several[:count]
        if 2 * len(several) >= count >= 2 * LEAST_SPEAKERS
        else [*dict.fromkeys(several + order)][:count]
    )
    return data.having(utterance for speaker in chosen for utterance in speakers[speaker])


def calibration_rows(
    data: DataDir, skipped: dict[str, str], layout: FeatureLayout, expert: int, voices: Mapping[str, Floats]
) -> Iterator[Row]:
    """The features of these held-out speakers' sessions. `voices` make the babble of degraded tests."""
    extractor, shared = layout.extractor, layout.extractor.experts[expert].shared
    for speaker, utterances in progress(data.by_speaker().items(), "calibration"):
        others = [voice for name, voice in voices.items() if name != speaker]
        for number, recordings in enumerate(_sessions(utterances, shared, skipped)):
            session, tests = CalibrationSession(expert, speaker, number), _tests(recordings, shared)
            if shared.calibration.degrade:
                names = ("calibration", speaker, number)
                tests = [
                    degraded(test, shared, *names, place, voices=others) for place, test in enumerate(tests)
                ]
            with suppress(UnusableAudio):  # the background's features list what can't be used
                by_use = {
                    "enroll": [
                        copy for speech in recordings for copy in extractor.with_copies(expert, speech)
                    ],
                    "test": [extractor.for_expert(expert, test) for test in tests],
                }
                for use, all_features in by_use.items():
                    for place, features in enumerate(all_features):
                        key = f"{speaker}-session{number}-{use}{place}"
                        yield from layout.rows(key, session.owner(use), features)


def _recordings(utterances: list[Utterance]) -> list[str]:
    return sorted({utterance.recording or utterance.id for utterance in utterances})


def _sessions(
    utterances: list[Utterance], shared: SharedSettings, skipped: dict[str, str]
) -> list[list[Speech]]:
    recordings = _recordings(utterances)
    session_of = {name: place * SESSIONS // len(recordings) for place, name in enumerate(recordings)}
    whole = shared.calibration.test_seconds == (0,)
    sessions = []
    for number in sorted(set(session_of.values())):
        session: list[Speech] = []
        samples_left = SESSION_SECONDS * shared.sample_frequency * (2 if len(recordings) == 1 else 1)
        members = (each for each in utterances if session_of[each.recording or each.id] == number)
        for _, speech in load_speech(members, shared, skipped):
            session.append(speech if whole else speech._replace(samples=speech.samples[:samples_left]))
            if (samples_left := samples_left - len(speech.samples)) < shared.sample_frequency:
                break
        sessions += [session] if session else []
    if len(sessions) != 1 or whole:
        return sessions
    joined = Speech(np.concatenate([speech.samples for speech in sessions[0]]), shared.sample_frequency)
    return [[half] for half in cut(joined, joined.seconds / 2)]


def _tests(session: list[Speech], shared: SharedSettings) -> list[Speech]:
    tests: list[Speech] = []
    for seconds in shared.calibration.test_seconds:
        pieces = (
            piece for speech in session for piece in cut(speech, seconds) if piece.seconds > seconds / 2
        )
        tests += itertools.islice(pieces, TESTS_PER_LENGTH)
    return tests
