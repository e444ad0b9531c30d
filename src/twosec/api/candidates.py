"""Recordings against everyone in a store. Each pair meets in the widest band that both have."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from twosec.api import rows
from twosec.api.database import Database
from twosec.api.decisions import MIN_MATCH_THRESHOLD
from twosec.api.model import Model
from twosec.api.results import Band, Candidate, Recording
from twosec.api.screened import Screened
from twosec.api.shared_audio import LEAST_SECONDS, without_shared
from twosec.errors import UserError

SPEAKERS_IN_MEMORY = 4


def score_own_speech(
    database: Database, model: Model, tests: Sequence[Screened], name: str | None = None
) -> list[tuple[Recording, list[Candidate]]]:
    """As `score_enrolled`, but a test that would match loses any audio that it shares with that speaker."""

    @lru_cache(maxsize=SPEAKERS_IN_MEMORY)
    def speech(speaker: str) -> list[Screened]:
        with database.transaction() as connection:
            return [*rows.read_speech(connection, speaker).values()]

    def settled(test: Screened, candidates: list[Candidate]) -> tuple[Recording, list[Candidate]]:
        best = max(candidates, key=lambda candidate: candidate.log10_lr, default=None)
        if best is None or best.log10_lr < MIN_MATCH_THRESHOLD or test.seconds < LEAST_SECONDS:
            return test.recording, candidates
        if (rest := without_shared(test, speech(best.name))) is test:
            return test.recording, candidates
        return settled(rest, *score_enrolled(database, model, [rest], name))

    return [*map(settled, tests, score_enrolled(database, model, tests, name))]


def score_enrolled(
    database: Database, model: Model, tests: Sequence[Screened], name: str | None = None
) -> list[list[Candidate]]:
    """Everyone's ratio for each test, or only that of `name`; nobody's for a test with a problem."""
    with database.transaction() as connection:
        enrolled = rows.bands_by_speaker(connection)
    # A model reads its files from the store, and that would wait on a writer who waits for our transaction.
    for band, _, _ in _meetings(model, tests, enrolled):
        model.system(band)
    candidates: list[list[Candidate]] = [[] for _ in tests]
    with database.transaction(model=model) as connection:
        if not (enrolled := rows.bands_by_speaker(connection)):
            raise UserError(f"nobody is enrolled in {database.path}")
        wanted = {other: bands for other, bands in enrolled.items() if name in (None, other)}
        for band, names, places in _meetings(model, tests, wanted):
            blocks = rows.read_vectors(connection, band, names, model.system(band).model_size)
            chosen = [tests[place] for place in places]
            ratios = np.vstack([model.log10_lrs(band, vectors, chosen) for vectors in blocks])
            for place, column in zip(places, ratios.T.tolist(), strict=True):
                candidates[place] += map(Candidate, names, column, itertools.repeat(band))
    return candidates


def _meetings(
    model: Model, tests: Sequence[Screened], enrolled: Mapping[str, list[Band]]
) -> Iterator[tuple[Band, list[str], list[int]]]:
    """A band, with the speakers and the places of the tests that meet in it."""
    bands_by_test = [() if test.recording.problem else tuple(model.bands_for(test)) for test in tests]
    for test_bands in set(bands_by_test):
        places = [place for place, bands in enumerate(bands_by_test) if bands == test_bands]
        left = dict(enrolled)
        for band in test_bands:
            if members := [name for name, bands in left.items() if band in bands]:
                yield band, members, places
            left = {name: bands for name, bands in left.items() if band not in bands}
