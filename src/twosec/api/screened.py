"""From a clip to the screened speech of each voice, or the reason why there is none."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from twosec.api.clips import Clip
from twosec.api.results import Recording
from twosec.api.voices import find_voices, opened, refusal, voice_name, when
from twosec.arrays import Floats, Ints
from twosec.errors import UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.copies import soundprint
from twosec.features.framing import resample
from twosec.features.vad.bandwidth import WIDEBAND_HZ, WIDEBAND_RATE
from twosec.features.vad.quality import measure_quality
from twosec.io.audio import AudioFile
from twosec.system.diarisation import Diariser
from twosec.system.extraction import Features
from twosec.system.screening import (
    NoSpeech,
    check_speech_seconds,
    speech_stretches,
)

MAX_SECONDS = 60
"""Of a longer recording, this much speech is used."""


@dataclass(frozen=True, eq=False)
class Screened:
    """One voice's speech, which is empty if the recording has a problem."""

    recording: Recording
    samples: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    rate: int = TELEPHONE_RATE
    features: dict[str, Features] = field(default_factory=dict, init=False, repr=False)
    """What each system has made of it as a test, so that none does the work twice."""
    sessions: dict[str, list[Features]] = field(default_factory=dict, init=False, repr=False)
    """The same for enrolment."""

    @classmethod
    def refused(cls, recording: Recording, problem: str) -> Self:
        return cls(replace(recording, problem=problem))

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @cached_property
    def soundprint(self) -> Ints:
        return soundprint(self.samples, self.rate)

    @property
    def is_wideband(self) -> bool:
        quality = self.recording.quality
        return quality is not None and quality.bandwidth_hz >= WIDEBAND_HZ


def screen_voices(clip: Clip, diariser: Diariser | None = None) -> list[Screened]:
    """One for each voice. With no diariser, a channel is taken for one voice."""
    try:
        with opened(clip) as file:
            voices = [screen(file, recording) for recording in find_voices(clip, file, diariser)]
    except (UserError, OSError) as error:
        return [Screened(refusal(clip, error))]
    # What the diariser took for a further voice, and screening finds no speech in, is a cough or a jingle.
    speaking = {voice.recording.channel for voice in voices if not voice.recording.problem}
    return [
        voice
        for voice in voices
        if not voice.recording.problem or voice.recording.label or voice.recording.channel not in speaking
    ]


def screen_single_speaker(clip: Clip, diariser: Diariser | None = None) -> Screened:
    """Where the audio must be one speaker's. Of several channels or voices, only one may hold speech."""
    voices = screen_voices(clip, diariser)
    speaking = [voice.recording for voice in voices if not voice.recording.problem]
    if len(speaking) < 2:
        return min(voices, key=lambda voice: bool(voice.recording.problem))
    whole = Recording(clip.name, clip.channel, clip.start, speaking[0].end, label_file=speaking[0].label_file)
    if not any(recording.turns for recording in speaking):
        problem = f"it has speech on {len(speaking)} different channels; choose a channel"
    else:
        listed = "; ".join(f"{voice_name(recording)}, {when(recording)}" for recording in speaking)
        problem = f"it has {len(speaking)} voices ({listed}); choose one with --voice N, or give --speakers 1"
    return Screened.refused(whole, problem)


def screen_again(clip: Clip, recording: Recording) -> Screened:
    """The speech of a voice that `screen_voices` found before."""
    with opened(clip) as file:
        return screen(file, recording)


def screen(file: AudioFile, recording: Recording, enough_seconds: float = MAX_SECONDS) -> Screened:
    """A file that can't be read raises UnusableAudio, as that is no fault of one voice."""
    if recording.problem:
        return Screened(recording)
    spans = recording.turns or ((recording.start, recording.end or file.seconds),)
    try:
        stretches = speech_stretches(file, (recording.channel or 1) - 1, spans, enough_seconds)
        in_order = sorted(stretches, key=lambda stretch: stretch.spans)
        samples = np.concatenate([stretch.samples for stretch in in_order])[: MAX_SECONDS * file.rate]
        quality = measure_quality(samples, file.rate)
        recording = replace(recording, quality=quality)
        check_speech_seconds(quality.speech_seconds)
    except NoSpeech as error:
        return Screened.refused(recording, str(error))
    rate = WIDEBAND_RATE if file.rate > TELEPHONE_RATE else TELEPHONE_RATE
    return Screened(recording, resample(samples, file.rate, rate), rate)
