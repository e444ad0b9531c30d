"""One channel of a recording, as the blocks that the diariser takes."""

import itertools
import math

import numpy as np

from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.vad.bandwidth import WIDEBAND_HZ, WIDEBAND_RATE, speech_bandwidth
from twosec.io.audio import AudioFile
from twosec.system.conditioning import levelled
from twosec.system.diarisation.block import Block
from twosec.system.diarisation.crosstalk import Crosstalk
from twosec.system.front_ends.base import Speech

LONGEST_BLOCK_SECONDS = 90
SHORTEST_BLOCK_SECONDS = 0.5


class Track:
    def __init__(
        self,
        file: AudioFile,
        channel: int = 0,
        start: float = 0.0,
        end: float | None = None,
        crosstalk: Crosstalk | None = None,
    ) -> None:
        """`channel` counts from 0."""
        self.file, self.channel, self.crosstalk = file, channel, crosstalk
        self.start, self.end = start, file.seconds if end is None else min(end, file.seconds)
        edges = np.linspace(start, self.end, math.ceil((self.end - start) / LONGEST_BLOCK_SECONDS) + 1)
        self.blocks: list[tuple[float, float]] = list(itertools.pairwise(edges.tolist()))
        self._rate: int | None = None
        self._last: tuple[float, Block | None] | None = None

    def block(self, start: float, end: float) -> Block | None:
        """One of `blocks`, or None if nobody speaks in it."""
        if self._last is None or self._last[0] != start:
            self._last = start, self._read(start, end)
        return self._last[1]

    def _read(self, start: float, end: float) -> Block | None:
        if end - start < SHORTEST_BLOCK_SECONDS:
            return None
        channels, rate = self.file.read_channels(start, end), self.file.rate
        samples = channels[:, self.channel]
        if samples.min() == samples.max():
            return None
        speech = Speech(levelled(samples), rate)
        excluded = self.crosstalk.spans(channels, rate) if self.crosstalk else np.empty((0, 2))
        # The first block with speech sets the band of them all, so that one GMM serves.
        block = Block(speech, self._rate or _analysis_rate(speech), excluded)
        if not len(block.windows):
            return None
        self._rate = block.rate
        return block


def _analysis_rate(speech: Speech) -> int:
    is_wide = speech.rate > TELEPHONE_RATE and speech_bandwidth(speech.samples, speech.rate) >= WIDEBAND_HZ
    return WIDEBAND_RATE if is_wide else TELEPHONE_RATE
