"""From a clip to the screened speech of each channel, or the reason why there is none."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from twosec.api.clips import Clip, FoundClip
from twosec.api.results import Recording
from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.framing import resample
from twosec.features.vad.quality import measure_quality
from twosec.io.audio import AudioFile
from twosec.io.audio.channels import distinct_channels
from twosec.io.data.utterance import Spans
from twosec.system.screening import (
    NoSpeech,
    check_sample_rate,
    check_speech_seconds,
    speech_stretches,
    split_into_stretches,
)

WIDEBAND_RATE = 16000
WIDEBAND_HZ = 5500
MAX_SECONDS = 60
"""Of a longer recording, this much speech is used."""
COMPARED_STRETCHES = 100


@dataclass(frozen=True, eq=False)
class Screened:
    """One channel's speech, which is empty if the recording has a problem."""

    recording: Recording
    samples: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    rate: int = TELEPHONE_RATE

    @classmethod
    def refused(cls, recording: Recording, problem: str) -> Self:
        return cls(replace(recording, problem=problem))

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def is_wideband(self) -> bool:
        quality = self.recording.quality
        return quality is not None and quality.bandwidth_hz >= WIDEBAND_HZ


def screen_channels(clip: Clip) -> list[Screened]:
    """One for each channel, unless the clip chooses a channel or they all hold one sound."""
    recording = Recording(clip.name, clip.channel, clip.start, clip.end)
    try:
        with clip.open() as file:
            if (clip.channel or 1) > file.channels:
                raise UserError(f"{clip.name} has {file.channels} channel(s), so no channel {clip.channel}")
            if clip.start >= file.seconds:
                raise UserError(
                    f"{clip.name} lasts {file.seconds:.2f} s, so nothing starts at {clip.start:g} s"
                )
            check_sample_rate(file.rate)
            end = file.seconds if clip.end is None else min(clip.end, file.seconds)
            recording, spans = replace(recording, end=end), ((clip.start, end),)
            if clip.channel or file.channels == 1:
                return [_screen_channel(file, recording, spans)]
            distinct = _distinct_channels(file, spans)
            if distinct == [0]:
                return [_screen_channel(file, recording, spans)]
            sides = (replace(recording, channel=channel + 1) for channel in distinct)
            return [_screen_channel(file, side, spans) for side in sides]
    except (UserError, OSError) as error:
        if not isinstance(error, UnusableAudio) and not isinstance(clip, FoundClip):
            raise
        return [Screened.refused(recording, str(error).replace(f"{clip.name} ", "it ", 1))]


def screen_single_speaker(clip: Clip) -> Screened:
    """Where the audio must be one speaker's. Of several channels, only one may hold speech."""
    sides = screen_channels(clip)
    speaking = [side for side in sides if not side.recording.problem]
    if len(speaking) > 1:
        whole = replace(speaking[0].recording, channel=None, quality=None)
        problem = f"it has speech on {len(speaking)} different channels; choose a channel"
        return Screened.refused(whole, problem)
    return (speaking or sides)[0]


def _distinct_channels(file: AudioFile, spans: Spans) -> list[int]:
    compared = (span for stretch in split_into_stretches(spans)[:COMPARED_STRETCHES] for span in stretch)
    return distinct_channels((file.read_channels(*span) for span in compared), file.rate)


def _screen_channel(file: AudioFile, recording: Recording, spans: Spans) -> Screened:
    """A file that can't be read raises UnusableAudio, as that is no fault of one channel."""
    try:
        stretches = speech_stretches(file, (recording.channel or 1) - 1, spans, MAX_SECONDS)
        in_order = sorted(stretches, key=lambda stretch: stretch.spans)
        samples = np.concatenate([stretch.samples for stretch in in_order])
        quality = measure_quality(samples, file.rate)
        recording = replace(recording, quality=quality)
        check_speech_seconds(quality.speech_seconds)
    except NoSpeech as error:
        return Screened.refused(recording, str(error))
    rate = WIDEBAND_RATE if file.rate > TELEPHONE_RATE else TELEPHONE_RATE
    return Screened(recording, resample(samples, file.rate, rate), rate)
