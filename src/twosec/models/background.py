"""Background speech as trainers meet it: shards that are read side by side, and results that add up.

A trainer never holds the corpus. It maps a module-level function over the shards and merges what comes back,
so the same code runs on lists in memory and, through `twosec.system.stored_background`, on a cluster.
"""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.seeds import rng_for

R = TypeVar("R")
Converter = Callable[..., Iterable[Floats]]

SESSIONS_PER_BLOCK = 64
NO_SPEECH = "there is no background speech to train on"


class Label(NamedTuple):
    id: str
    speaker: str
    """The class. A person played at another speed is another speaker."""
    person: str
    recording: str
    copy: int = 0
    """0 for the recording as it is, and from 1 on for its degraded copies."""
    sex: str = ""


class Session(NamedTuple):
    """A stretch of one speaker through one channel."""

    label: Label
    matrix: Floats
    """[frames, dim], or whatever `Background.convert` made of that."""


class Tally(NamedTuple):
    sessions: int
    rows: int


@dataclass(frozen=True)
class Selection:
    without_persons: tuple[str, ...] = ()
    sex: str = ""
    last_copy: float = np.inf


@dataclass(frozen=True)
class Selected:
    """The sessions of some shards that a selection lets through."""

    shards: Sequence[Iterable[Session]]
    selection: Selection

    def __iter__(self) -> Iterator[Session]:
        wanted, left_out = self.selection, set(self.selection.without_persons)
        for session in itertools.chain.from_iterable(self.shards):
            label = session.label
            if (
                label.person not in left_out
                and label.copy <= wanted.last_copy
                and wanted.sex in ("", label.sex)
            ):
                yield session


@dataclass(frozen=True)
class Background:
    shards: Sequence[Iterable[Session]]
    """Each can be read many times. A speaker's sessions stand together, in one shard."""
    seed: int = 0
    selection: Selection = Selection()

    def map(self, function: Callable[..., R], /, **shared: Any) -> Iterator[R]:
        """`function(sessions, **shared)` for each job's share of the sessions, in order and one at a time."""
        return (function(Selected([shard], self.selection), **shared) for shard in self.shards)

    def convert(self, function: Converter, /, **shared: Any) -> "Background":
        """The sessions with the matrices that `function(matrices, **shared)` gives, a block at a time."""
        shards = (Selected([shard], self.selection) for shard in self.shards)
        return replace(self, shards=[list(converted(shard, function, shared)) for shard in shards])

    @property
    def threads(self) -> int:
        """For work on a sample, which is too little for jobs."""
        return 1

    def total(self, function: Callable[..., R], /, **shared: Any) -> R:
        return functools.reduce(operator.add, self.map(function, **shared))

    def where(self, **conditions: Any) -> Self:
        """A part of the sessions; the conditions are fields of Selection."""
        return replace(self, selection=replace(self.selection, **conditions))

    @functools.cached_property
    def speakers(self) -> dict[str, Tally]:
        tallies = {speaker: tally for part in self.map(_tally) for speaker, tally in part.items()}
        if not tallies:
            raise UserError(NO_SPEECH)
        return tallies

    @property
    def rows(self) -> int:
        return sum(tally.rows for tally in self.speakers.values())

    @property
    def columns(self) -> int:
        """Of every matrix. One session is read here, to spare a cluster a round of jobs."""
        for _, matrix in Selected(self.shards, self.selection):
            return int(matrix.shape[1])
        raise UserError(NO_SPEECH)

    def sample_rows(self, count: int) -> Floats:
        """About `count` rows, taken evenly from all the sessions."""
        starts = itertools.accumulate((tally.rows for tally in self.speakers.values()), initial=0)
        first_rows = dict(zip(self.speakers, starts, strict=False))
        return np.concatenate(self.total(_thin, first_rows=first_rows, step=max(self.rows // count, 1)))

    def sample_sessions(self, count: int, purpose: str) -> list[Session]:
        """`count` random sessions, or all if there are fewer. The choice doesn't depend on the shards."""
        sizes = [tally.sessions for tally in self.speakers.values()]
        drawn = np.sort(rng_for(self.seed, purpose).choice(sum(sizes), min(count, sum(sizes)), replace=False))
        ends = np.cumsum(sizes)
        places = (
            part - first
            for part, first in zip(np.split(drawn, drawn.searchsorted(ends[:-1])), ends - sizes, strict=True)
        )
        wanted = {
            speaker: chosen.tolist()
            for speaker, chosen in zip(self.speakers, places, strict=True)
            if len(chosen)
        }
        return self.total(_pick, wanted=wanted)


def converted(sessions: Iterable[Session], function: Converter, shared: dict[str, Any]) -> Iterator[Session]:
    for batch in batches(sessions, SESSIONS_PER_BLOCK):
        labels, matrices = zip(*batch, strict=True)
        yield from map(Session, labels, function(matrices, **shared))


def by_speaker(sessions: Iterable[Session]) -> Iterator[tuple[str, Iterator[Session]]]:
    return itertools.groupby(sessions, lambda session: session.label.speaker)


def batches(items: Iterable[R], size: int) -> Iterator[list[R]]:
    rest = iter(items)
    return iter(lambda: list(itertools.islice(rest, size)), [])


def _tally(sessions: Iterable[Session]) -> dict[str, Tally]:
    lengths = ((speaker, [len(matrix) for _, matrix in group]) for speaker, group in by_speaker(sessions))
    return {speaker: Tally(len(rows), sum(rows)) for speaker, rows in lengths}


def _thin(sessions: Iterable[Session], first_rows: dict[str, int], step: int) -> list[Floats]:
    """Counting runs on through the whole background, as a step may be longer than all a speaker says."""
    kept = []
    for speaker, group in by_speaker(sessions):
        ahead = (step // 2 - first_rows[speaker]) % step
        for _, matrix in group:
            if ahead < len(matrix):
                kept.append(np.array(matrix[ahead::step]))
            ahead = (ahead - len(matrix)) % step
    return [np.concatenate(kept)] if kept else []


def _pick(sessions: Iterable[Session], wanted: dict[str, list[int]]) -> list[Session]:
    return [
        Session(label, np.array(matrix))
        for speaker, group in by_speaker(sessions)
        for place, (label, matrix) in enumerate(group)
        if place in wanted.get(speaker, ())
    ]
