"""Reverse-mode scoring: the test is enrolled, and the speaker's enrolment speech is scored against it.

So a speaker model also carries that speech, prepared as tests and packed into one vector.
"""

import itertools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twosec.arrays import Floats
from twosec.system.extraction import IS_COPY, Features
from twosec.system.packing import pack, unpack
from twosec.system.part import PreparedTests


def enrolment_as_tests(sessions: Sequence[Features], joined: bool) -> list[Features]:
    """The recordings, without their degraded copies: as one test, or as one each."""
    recordings = [session for session in sessions if IS_COPY not in session.measures]
    if not joined:
        return recordings
    by_part = zip(*(recording.by_part for recording in recordings), strict=True)
    return [replace(recordings[0], by_part=[np.concatenate(matrices) for matrices in by_part])]


def pack_tests(tests: PreparedTests) -> Floats:
    return pack([tests.moments, *itertools.chain(*tests.by_part)])


def unpack_tests(speakers: Sequence[Floats]) -> tuple[PreparedTests, list[int]]:
    """The tests of all these speakers, and how many each has."""
    moments, by_speaker = [], []
    for first, *matrices in map(unpack, speakers):
        moments.append(first)
        by_speaker.append([matrices[at : at + len(first)] for at in range(0, len(matrices), len(first))])
    by_part = [[*itertools.chain(*tests)] for tests in zip(*by_speaker, strict=True)]
    return PreparedTests(by_part, np.vstack(moments)), [*map(len, moments)]
