"""The speech that a system is calibrated on: that of background speakers who are held out of training.

It comes in blocks. In a block, a dozen speakers all go through the same few simulated conditions, so its
trials set strangers against each other in one condition as well as across two. Each speaker's recordings are
dealt into a few sessions, and no trial has both sides from one session. A speaker with one recording has it
halved, which flatters the scores.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.augment.conditions import Condition, draw_condition
from twosec.io.archive import Row
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.progress import progress
from twosec.seeds import rng_for
from twosec.system.conditioning import condition, cut, degraded, load_speech
from twosec.system.conf import SharedSettings
from twosec.system.front_ends.base import Speech
from twosec.system.stored_features import FeatureLayout, StoredFeatures

SESSIONS = 3
SESSION_SECONDS = 30
ENROLMENT_SECONDS = (1, 2, 5, 10, 20)
SPEAKERS_PER_BLOCK = 13
CONDITIONS_PER_BLOCK = 4
NOISE_SECONDS = 20
# Every so many conditions, one leaves the speech as it was recorded.
CLEAN_EVERY = 12
UNSIMULATED_BLOCKS = 4
LEAST_SPEAKERS = 3
GREATEST_SHARE = 0.25
# With several folds, each is trained on two thirds of the speakers or more.
GREATEST_FOLD_SHARE = 1 / 3


class Side(NamedTuple):
    """One side of some calibration trials. Its text labels its stored features."""

    expert: int
    block: int
    condition: int
    speaker: str
    session: int
    use: Literal["enroll", "test"]

    def __str__(self) -> str:
        return " ".join(map(str, self))


class Block(NamedTuple):
    number: int
    data: DataDir


def stored_blocks(stored: StoredFeatures, expert: int) -> list[list[Side]]:
    blocks: dict[int, list[Side]] = {}
    for of_expert, block, number, speaker, session, use in map(str.split, stored.owners):
        if int(of_expert) == expert:
            side = Side(expert, int(block), int(number), speaker, int(session), use)  # type: ignore[arg-type]
            blocks.setdefault(side.block, []).append(side)
    return list(blocks.values())


def choose_held_out(data: DataDir, shared: SharedSettings) -> list[tuple[str, ...]]:
    """The speakers of each fold. Those with several recordings come first."""
    speakers, folds = data.by_speaker(), shared.calibration.folds
    if GREATEST_SHARE * len(speakers) < LEAST_SPEAKERS or shared.calibration.speakers < LEAST_SPEAKERS:
        raise UserError(
            f"calibration holds out {LEAST_SPEAKERS} speakers or more, and at most {GREATEST_SHARE:.0%} of "
            f"the {len(speakers)} in the background; give more speakers, or set --calibration.speakers=0"
        )
    count = min(shared.calibration.speakers, int(len(speakers) * (GREATEST_SHARE if folds == 1 else 1)))
    order = sorted(speakers, key=lambda speaker: rng_for(shared.seed, "held out", speaker).random())
    several = [speaker for speaker in order if len(_recordings(speakers[speaker])) > 1]
    has_enough = 2 * len(several) >= count >= 2 * LEAST_SPEAKERS
    chosen = (several if has_enough else [*dict.fromkeys(several + order)])[:count]
    if folds == 1:
        return [tuple(sorted(chosen))]
    size = min(SPEAKERS_PER_BLOCK, int(GREATEST_FOLD_SHARE * len(speakers)))
    return [_some(chosen, size, rng_for(shared.seed, "fold", fold)) for fold in range(folds)]


def choose_blocks(data: DataDir, shared: SharedSettings) -> list[Block]:
    """The folds take turns: block n has speakers of fold n modulo their number."""
    speakers, folds, blocks = data.by_speaker(), choose_held_out(data, shared), []
    count = math.ceil(shared.calibration.conditions / CONDITIONS_PER_BLOCK)
    for number in range(count if shared.calibration.simulates else UNSIMULATED_BLOCKS):
        chosen = _some(folds[number % len(folds)], SPEAKERS_PER_BLOCK, rng_for(shared.seed, "block", number))
        blocks.append(Block(number, data.having(each for speaker in chosen for each in speakers[speaker])))
    return blocks


def calibration_rows(
    blocks: Sequence[Block],
    skipped: dict[str, str],
    layout: FeatureLayout,
    expert: int,
    voices: Mapping[str, Floats],
) -> Iterator[Row]:
    """The features of each side of these blocks. `voices`, by speaker, make the babble."""
    extractor, shared = layout.extractor, layout.extractor.experts[expert].shared
    for block in progress(blocks, "calibration"):
        speakers = {
            speaker: _sessions(utterances, shared, skipped)
            for speaker, utterances in block.data.by_speaker().items()
        }
        others = [voice for speaker, voice in voices.items() if speaker not in speakers]
        for number in range(block.number * CONDITIONS_PER_BLOCK, (block.number + 1) * CONDITIONS_PER_BLOCK):
            simulated = _simulated_condition(number, shared, others)
            for side, session in _sides(speakers, expert, block.number, number):
                with suppress(UnusableAudio):  # the background's features list what can't be used
                    speech = _speech_of(side, session, simulated, shared, others)
                    enrolling = side.use == "enroll"
                    copies = (
                        extractor.with_copies(expert, speech)
                        if enrolling
                        else [extractor.of_recording(expert, speech)]
                    )
                    for place, features in enumerate(copies):
                        yield from layout.rows("-".join(map(str, (*side, place))), str(side), features)


def _sides(
    speakers: Mapping[str, Sequence[list[Speech]]], expert: int, block: int, condition: int
) -> Iterator[tuple[Side, list[Speech]]]:
    """A test from every session, and a model from one that changes with the condition."""
    for speaker, sessions in speakers.items():
        for number, session in enumerate(sessions):
            yield Side(expert, block, condition, speaker, number, "test"), session
            if number == condition % len(sessions):
                yield Side(expert, block, condition, speaker, number, "enroll"), session


def _simulated_condition(number: int, shared: SharedSettings, voices: Sequence[Floats]) -> Condition | None:
    if not shared.calibration.simulates or number % CLEAN_EVERY == 0:
        return None
    rate, rng = shared.sample_frequency, rng_for(shared.seed, "condition", number)
    return draw_condition(rate, NOISE_SECONDS * rate, shared.call_share, voices, rng)


def _speech_of(
    side: Side,
    session: Sequence[Speech],
    simulated: Condition | None,
    shared: SharedSettings,
    voices: Sequence[Floats],
) -> Speech:
    rng, settings = rng_for(shared.seed, "calibration", *side[1:]), shared.calibration
    if settings.test_seconds == (0,):
        return session[int(rng.integers(len(session)))]
    seconds = rng.choice(ENROLMENT_SECONDS if side.use == "enroll" else settings.test_seconds)
    samples, length = np.concatenate([speech.samples for speech in session]), int(seconds * session[0].rate)
    first = rng.integers(max(len(samples) - length, 0) + 1)
    speech = condition((samples[first : first + length], session[0].rate), shared)
    if simulated:
        return condition((simulated.apply(speech.samples, rng), speech.rate), shared)
    if settings.degrade and side.use == "test":
        return degraded(speech, shared, "calibration", *side[1:], voices=voices)
    return speech


def _some(speakers: Sequence[str], count: int, rng: np.random.Generator) -> tuple[str, ...]:
    return tuple(sorted(speakers[place] for place in rng.permutation(len(speakers))[:count]))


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
