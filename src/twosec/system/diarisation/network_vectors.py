"""A system's network on the windows of a block, in the background while the block's GMM is trained."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Self

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.features.vad.spans import FRAMES_PER_SECOND
from twosec.io.network import load_network
from twosec.models.backends.base import Backend
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.front_ends.base import Speech
from twosec.system.front_ends.network import PretrainedNetwork
from twosec.system.recogniser import System

# A batch holds windows of one length, so lengths are rounded to this.
LENGTH_STEP_SECONDS = 0.25
LEAST_LENGTH_STEPS = 2
# A network whose calibration supports no such ratio hears phones more than speakers, and splits voices.
LEAST_SUPPORTED_RATIO = 20


@dataclass(frozen=True, eq=False)
class NetworkVectors:
    front_end: PretrainedNetwork
    backend: Backend

    @classmethod
    def of(cls, system: System) -> Self | None:
        """None if the system has no network, or none that tells speakers apart."""
        if system.greatest_llr < np.log(LEAST_SUPPORTED_RATIO):
            return None
        for expert in system.experts:
            for settings, part in zip(expert.settings.parts, expert.parts, strict=True):
                if isinstance(settings.features, PretrainedNetwork):
                    return cls(settings.features, part.backend)
        return None

    def start(self, speech: Speech, windows: Ints, threads: Executor) -> Callable[[], Floats]:
        """What it returns waits for a centred unit vector of each of `windows` ([n, 2] frames of 10 ms)."""
        bank, bank_rate = self.front_end.filterbank(speech), 1000 / self.front_end.frame_shift
        seconds = windows / FRAMES_PER_SECOND
        steps = np.maximum(np.rint(np.diff(seconds).ravel() / LENGTH_STEP_SECONDS), LEAST_LENGTH_STEPS)
        lengths = np.minimum(steps * LENGTH_STEP_SECONDS * bank_rate, len(bank)).astype(np.intp)
        starts = np.clip(seconds.mean(axis=1) * bank_rate - lengths / 2, 0, len(bank) - lengths).astype(int)
        load_network(self.front_end.network, self.front_end.sha256)  # once, and not on each thread
        order = np.argsort(-lengths, kind="stable")
        batches = [
            threads.submit(self.front_end.embed_windows, bank, starts[lengths == length].tolist(), length)
            for length in dict.fromkeys(lengths[order].tolist())
        ]

        def vectors() -> Floats:
            raw = np.vstack([batch.result() for batch in batches])[np.argsort(order)]
            return unit_length(np.stack([*map(self.backend.vector, raw[:, None])]))

        return vectors
