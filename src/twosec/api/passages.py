"""The passages that a search scores: each voice of each recording, a couple of minutes at a time.

A passage is scored alone, so a stray turn or a wrong merge of the diariser's takes no other's ratio.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from twosec.api.clips import Audio, Clip, all_clips
from twosec.api.model import Model
from twosec.api.results import Recording
from twosec.api.screened import Screened, screen
from twosec.api.voices import clip_tracks, find_turns, opened, unread
from twosec.errors import UserError
from twosec.io.data.utterance import Spans

LONGEST_GAP, LONGEST_PASSAGE = 20.0, 120.0
SCORED_SECONDS = 20
"""Of a passage. More would cost time, and hardly move its ratio."""


def searched_clips(audio: Sequence[Audio]) -> tuple[list[Clip], list[Recording]]:
    """The clips, and whatever stands for none."""
    clips, left_out = [], []
    for given in audio:
        try:
            clips += all_clips([given])
        except UserError as error:
            left_out.append(unread(given if isinstance(given, Clip) else Clip(given), error))
    return clips or all_clips(audio), left_out  # with nothing to search, that is an error after all


class Passages:
    """Those of one clip, one at a time. Whatever is wrong with it goes in `left_out`."""

    def __init__(self, clip: Clip, model: Model) -> None:
        self.left_out: list[Recording] = []
        self.seconds = 0.0
        self._clip, self._model, self._diariser = clip, model, model.diariser

    def __iter__(self) -> Iterator[Screened]:
        refused, has_speech = [], False
        try:
            for passage in map(self._model.checked, self._screened()):
                if passage.recording.problem:
                    refused.append(passage.recording)
                else:
                    has_speech = True
                    yield passage
        except (UserError, OSError) as error:
            self.left_out = [unread(self._clip, error)]
        else:
            self.left_out = [] if has_speech else refused[:1]

    def _screened(self) -> Iterator[Screened]:
        with opened(self._clip) as file:
            tracks = clip_tracks(self._clip, file)
            for voice in find_turns(self._clip, tracks, self._diariser):
                parts = [
                    replace(voice, start=turns[0][0], end=turns[-1][1], turns=turns)
                    for turns in split_into_passages(voice.turns or ())
                ]
                yield from (screen(file, part, SCORED_SECONDS) for part in parts or [voice])
        self.seconds = tracks[0].end - tracks[0].start


def split_into_passages(turns: Spans) -> list[Spans]:
    passages: list[list[tuple[float, float]]] = []
    for first, last in turns:
        count = math.ceil((last - first) / LONGEST_PASSAGE)
        for piece in range(count):
            start, end = (round(first + (last - first) * edge / count, 3) for edge in (piece, piece + 1))
            if (
                not passages
                or start - passages[-1][-1][1] > LONGEST_GAP
                or end - passages[-1][0][0] > LONGEST_PASSAGE
            ):
                passages.append([])
            passages[-1].append((start, end))
    return [*map(tuple, passages)]
