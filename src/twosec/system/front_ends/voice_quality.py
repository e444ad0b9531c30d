"""Jitter, shimmer and HNR in voiced frames. Its options are those of steps/compute_voice_quality.py."""

from dataclasses import dataclass

from twosec.arrays import Floats
from twosec.features.joining import join_features
from twosec.features.voice_quality import VoiceQualitySettings, compute_voice_quality
from twosec.system.front_ends.base import FrontEnd, Speech


@dataclass(frozen=True)
class VoiceQuality(VoiceQualitySettings, FrontEnd):
    def compute(self, speech: Speech) -> Floats:
        return join_features([compute_voice_quality(speech.samples, speech.rate, self)])
