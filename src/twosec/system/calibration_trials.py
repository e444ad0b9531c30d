"""Calibrating a system on trials among background speakers that it was not trained on.

Each such speaker's recordings are dealt into a few sittings. Every sitting gives a model and some tests,
and no test meets the model of its own sitting. A speaker with one recording has it halved, which flatters
the scores.
"""

import itertools
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.calibration import Calibration, fit_calibration
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.jobs.pool import Jobs
from twosec.progress import progress
from twosec.seeds import rng_for
from twosec.system.conditioning import cut, degraded, load_speech
from twosec.system.conf import SharedSettings
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import Features, System
from twosec.system.training_features import babble_voices

SITTINGS = 3
SITTING_SECONDS = 30
TESTS_PER_LENGTH = 6
LEAST_SPEAKERS = 3
GREATEST_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class _Sitting:
    speaker: str
    raw_model: list[Floats]
    tests: list[Features]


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
    return data.having(one for speaker in chosen for one in speakers[speaker])


def calibrate(system: System, held_out: DataDir, jobs: Jobs) -> Calibration:
    voices = (
        babble_voices(held_out, system.settings.shared) if system.settings.shared.calibration.degrade else {}
    )
    parts = jobs.map(_prepare_sittings, held_out.split(jobs.count), "sittings", system=system, voices=voices)
    sittings = [sitting for part in parts for sitting in part]
    owners = np.repeat(np.arange(len(sittings)), [len(one.tests) for one in sittings])
    speakers = np.array([one.speaker for one in sittings])
    is_target, fair = speakers[:, None] == speakers[owners], np.arange(len(sittings))[:, None] != owners
    if not (is_target & fair).any() or is_target.all():
        raise UserError(
            "the held-out speakers have too little speech for calibration trials; "
            "shorten --calibration.test-seconds, or set --calibration.speakers=0"
        )
    models, tests = (
        system.with_moments([one.raw_model for one in sittings]),
        [one.tests for one in sittings if one.tests],
    )
    blocks = jobs.map(_score_sittings, jobs.split(tests), "trials", system=system, models=models)
    seconds = np.broadcast_to([test.seconds for own in tests for test in own], fair.shape)
    scores, qualities = system.evidence([own[fair] for own in np.dstack(blocks)], seconds[fair])
    return fit_calibration(scores, is_target[fair], qualities, scale_by_quality=True)


def _recordings(utterances: list[Utterance]) -> list[str]:
    return sorted({one.recording or one.id for one in utterances})


def _prepare_sittings(data: DataDir, system: System, voices: Mapping[str, Floats]) -> list[_Sitting]:
    shared, sittings = system.settings.shared, []
    for speaker, utterances in progress(data.by_speaker().items(), "calibration"):
        others = [voice for name, voice in voices.items() if name != speaker]
        for number, own in enumerate(_sittings(utterances, shared)):
            tests = _tests(own, shared)
            if shared.calibration.degrade:
                names = ("calibration", speaker, number)
                tests = [
                    degraded(test, shared, *names, place, voices=others) for place, test in enumerate(tests)
                ]
            with suppress(UnusableAudio):  # the features tool has listed what can't be used
                model = system.raw_model([one for speech in own for one in system.enrolment_features(speech)])
                sittings.append(_Sitting(speaker, model, [*map(system.features, tests)]))
    return sittings


def _sittings(utterances: list[Utterance], shared: SharedSettings) -> list[list[Speech]]:
    recordings = _recordings(utterances)
    sitting_of = {name: place * SITTINGS // len(recordings) for place, name in enumerate(recordings)}
    whole = shared.calibration.test_seconds == (0,)
    sittings = []
    for number in sorted(set(sitting_of.values())):
        own: list[Speech] = []
        room = SITTING_SECONDS * shared.sample_frequency * (2 if len(recordings) == 1 else 1)
        for _, speech in load_speech(
            (one for one in utterances if sitting_of[one.recording or one.id] == number), shared, {}
        ):
            own.append(speech if whole else speech._replace(samples=speech.samples[:room]))
            if (room := room - len(speech.samples)) < shared.sample_frequency:
                break
        sittings += [own] if own else []
    if len(sittings) != 1 or whole:
        return sittings
    joined = Speech(np.concatenate([speech.samples for speech in sittings[0]]), shared.sample_frequency)
    return [[half] for half in cut(joined, joined.seconds / 2)]


def _tests(sitting: list[Speech], shared: SharedSettings) -> list[Speech]:
    tests: list[Speech] = []
    for seconds in shared.calibration.test_seconds:
        pieces = (
            piece for speech in sitting for piece in cut(speech, seconds) if piece.seconds > seconds / 2
        )
        tests += itertools.islice(pieces, TESTS_PER_LENGTH)
    return tests


def _score_sittings(tests: list[list[Features]], system: System, models: Floats) -> Floats:
    """[pools, models, tests]"""
    return np.stack(system.pool_scores(models, [test for own in tests for test in own]))
