"""Where one microphone of an interview only hears the person at another.

The level difference between two channels is lowest while the other channel's speaker talks alone. Frames
near that lowest difference hold nothing of this channel's own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats
from twosec.features.vad.levels import decibels, quantile, sliding
from twosec.features.vad.spans import FRAMES_PER_SECOND, fill_gaps, find_runs
from twosec.io.audio.channels import ChannelComparison, is_active

LEAST_COHERENCE = 0.1
LEAST_SWING_DB = 8.0
MOST_MARGIN_DB = 15.0
EXTREME_SHARE = 0.03
SMOOTHING_FRAMES = 11


@dataclass(frozen=True)
class Crosstalk:
    channel: int
    limits_db: dict[int, float]
    """By other channel: where this one's level less that one's is lower, it is only hearing that one."""

    @classmethod
    def measure(cls, comparison: ChannelComparison, channel: int) -> Self | None:
        """None if this channel hears no other one's speaker."""
        limits = {}
        for other in set(comparison.distinct()) - {channel}:
            is_heard = comparison.coherence(channel, other) >= LEAST_COHERENCE
            if is_heard and not comparison.is_one_sound(channel, other):
                power, others = comparison.powers[[channel, other]]
                difference = decibels(power) - decibels(others)
                lowest = float(quantile(difference[is_active(others)], EXTREME_SHARE))
                swing = float(quantile(difference[is_active(power)], 1 - EXTREME_SHARE)) - lowest
                if swing > LEAST_SWING_DB:
                    limits[other] = lowest + min(swing / 2, MOST_MARGIN_DB)
        return cls(channel, limits) if limits else None

    def spans(self, samples: Floats, rate: int) -> Floats:
        """[n, 2] seconds of [samples, channels] that hold crosstalk alone."""
        # The difference of samples leaves out hum and rumble, as the comparison's band does.
        changes = np.diff(samples, axis=0, prepend=samples[:1])
        starts = np.arange(0, len(samples), rate / FRAMES_PER_SECOND).astype(np.intp)
        levels = decibels(sliding(np.add.reduceat(np.square(changes), starts), SMOOTHING_FRAMES).sum(axis=-1))
        differences = levels[:, [self.channel]] - levels
        overheard = [differences[:, other] < limit for other, limit in self.limits_db.items()]
        return find_runs(fill_gaps(np.any(overheard, axis=0), SMOOTHING_FRAMES)) / FRAMES_PER_SECOND
