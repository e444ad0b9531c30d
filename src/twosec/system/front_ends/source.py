"""The glottal source in voiced frames: pitch, and the pulse's shape as NRD gives it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from twosec.arrays import Floats
from twosec.features.framing import FrameSettings
from twosec.features.nrd import NrdSettings, measure_nrd
from twosec.features.pitch.features import pitch_of_frames
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.settings import Option, option
from twosec.system.front_ends.base import CepstralFrontEnd, Speech

# The first blocks of NRD's bands hold the vowel too, which the cepstra tell better.
TRACT_BLOCKS = 2
MIDDLE_PITCH_HZ = 150

# NRD is measured on the cepstra's frames, so that their rows line up.
FRAMING = tuple(FrameSettings().as_text())
SHARED_WITH_NRD = (*FRAMING, "num-bands")


@dataclass(frozen=True)
class Source(CepstraSettings, CepstralFrontEnd):
    num_bands: int = option(10, "NRD bands; each gives 5 features", minimum=1, maximum=100)
    # The nearest bin is quicker, and is what stored systems were trained on.
    nrd: NrdSettings = field(default_factory=lambda: NrdSettings(interpolate=False))

    conf_options: ClassVar[dict[str, str]] = {"mfcc": "config", "nrd": "nrd.config"}

    @classmethod
    def option_for(cls, kind: str, name: str) -> str | None:
        if kind != "nrd" or name == "num-bands":
            return name
        return None if name in FRAMING else f"nrd.{name}"

    def options(self, prefix: str = "") -> Iterator[Option]:
        set_elsewhere = {f"{prefix}nrd.{name}" for name in SHARED_WITH_NRD}
        return (known for known in super().options(prefix) if known.name not in set_elsewhere)

    @cached_property
    def _nrd(self) -> NrdSettings:
        shared = {known.name: known.value for known in self.options() if known.name in SHARED_WITH_NRD}
        return self.nrd.with_values(shared)

    def compute(self, speech: Speech) -> Floats:
        """The cepstra, log pitch and NRD. A whisper gets one frame, with 0 for what can't be measured."""
        cepstra = compute_cepstra(speech.samples, speech.rate, self)
        centres, track = pitch_of_frames(speech.samples, speech.rate, self._nrd, None)
        nrd = measure_nrd(speech.samples, speech.rate, centres, track, self._nrd)
        log_pitch = np.log(np.where(track.voiced, track.f0 / MIDDLE_PITCH_HZ, 1), dtype=np.float32)
        tract = TRACT_BLOCKS * self.num_bands if self.nrd.form == "bands" else 0
        frames = np.column_stack([cepstra, log_pitch, nrd[:, tract:]])
        return frames[track.voiced] if track.voiced.any() else frames.mean(axis=0, keepdims=True)
