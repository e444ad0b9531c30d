"""From a clip to the speech in it, or the reason why there is none. Long files are read in stretches."""

import itertools
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from twosec.api.clips import Clip
from twosec.api.results import Recording
from twosec.arrays import Floats
from twosec.errors import UnusableAudio, UserError
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.framing import resample
from twosec.features.vad.quality import Quality, measure_quality
from twosec.features.vad.screening import Kind, kind_of_sound
from twosec.io.audio import AudioFile, channel_products, copies

WIDE_RATE = 16000
WIDEBAND_HZ = 5500
LEAST_SPEECH_SECONDS = 0.6
MOST_SECONDS = 60
STRETCH_SECONDS = 4.0
COMPARED_STRETCHES = 100

# Now and then a stretch of music passes for speech, so a few among many count for nothing.
MUSIC_PER_SPEECH = 1.5
# Below two steps of 16-bit audio lies only dither. This chooses the words of a refusal, never the verdict.
FAINT = 2 / 32768

_REASONS = {
    "silence": "it is silent",
    "noise": "it is noise, with no voice that stands out of it",
    "music": "it is mostly music, song or tones; if there is speech in it, choose that span",
}


@dataclass(frozen=True, eq=False)
class Heard:
    """One channel's speech, which is empty if the recording has a problem."""

    recording: Recording
    samples: Floats
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def is_wideband(self) -> bool:
        quality = self.recording.quality
        return quality is not None and quality.bandwidth_hz >= WIDEBAND_HZ

    def refused(self, problem: str) -> "Heard":
        return _refusal(self.recording, problem)


def listen(clip: Clip) -> list[Heard]:
    """One for each channel, unless the clip chooses a channel or they are all the same."""
    recording = Recording(clip.name, clip.channel, clip.start, clip.end)
    try:
        with clip.open() as file:
            if (clip.channel or 1) > file.channels:
                raise UserError(f"{clip.name} has {file.channels} channel(s), so no channel {clip.channel}")
            if clip.start >= file.seconds:
                raise UserError(
                    f"{clip.name} lasts {file.seconds:.2f} s, so nothing starts at {clip.start:g} s"
                )
            if file.rate < TELEPHONE_RATE:
                raise UnusableAudio(f"it is sampled at {file.rate} Hz, and {TELEPHONE_RATE} Hz is the least")
            end = file.seconds if clip.end is None else min(clip.end, file.seconds)
            recording, stretches = replace(recording, end=end), _split_span(clip.start, end, STRETCH_SECONDS)
            if clip.channel or file.channels == 1 or _channels_are_equal(file, stretches):
                return [_listen_to_channel(file, recording, stretches)]
            sides = (replace(recording, channel=side) for side in range(1, file.channels + 1))
            return [_listen_to_channel(file, side, stretches) for side in sides]
    except UnusableAudio as error:
        return [_refusal(recording, str(error).replace(f"{clip.name} ", "it ", 1))]


def listen_to_one(clip: Clip) -> Heard:
    """Where the audio must be one speaker's. Of several channels, only one may hold speech."""
    sides = listen(clip)
    speaking = [side for side in sides if not side.recording.problem]
    if len(speaking) > 1:
        whole = replace(speaking[0].recording, channel=None, quality=None)
        return _refusal(whole, f"it has speech on {len(speaking)} different channels; choose a channel")
    return (speaking or sides)[0]


def _split_span(start: float, end: float, seconds: float) -> list[tuple[float, float]]:
    """Even stretches of about this length."""
    edges = np.linspace(start, end, max(round((end - start) / seconds), 1) + 1)
    return list(itertools.pairwise(edges.tolist()))


def _channels_are_equal(file: AudioFile, stretches: list[tuple[float, float]]) -> bool:
    some = (stretches[place] for place in _spread_order(len(stretches))[:COMPARED_STRETCHES])
    return bool(
        copies(np.sum([channel_products(file.read_channels(*one)) for one in some], axis=0))[1:].all()
    )


def _listen_to_channel(file: AudioFile, recording: Recording, stretches: list[tuple[float, float]]) -> Heard:
    if (seconds := stretches[-1][1] - stretches[0][0]) < LEAST_SPEECH_SECONDS:
        return _refusal(recording, _too_little(seconds))
    kinds: Counter[Kind] = Counter()
    speech: dict[int, Floats] = {}
    for place in _spread_order(len(stretches)):
        samples = file.read(*stretches[place], channel=(recording.channel or 1) - 1).samples
        kind = kind_of_sound(samples, file.rate)
        kinds["silence" if kind == "noise" and samples.std() < FAINT else kind] += 1
        if kind == "speech":
            speech[place] = samples
        if len(speech) * STRETCH_SECONDS >= MOST_SECONDS:
            break
    if kinds["music"] > MUSIC_PER_SPEECH * len(speech):
        return _refusal(
            recording, _REASONS["music" if speech or kinds["music"] >= kinds["noise"] else "noise"]
        )
    if not speech:
        return _refusal(recording, _REASONS["noise" if kinds["noise"] else "silence"])
    samples = np.concatenate([speech[place] for place in sorted(speech)])
    return _heard(recording, samples, file.rate, measure_quality(samples, file.rate))


def _heard(recording: Recording, samples: Floats, rate: int, quality: Quality) -> Heard:
    recording = replace(recording, quality=quality)
    if quality.speech_seconds < LEAST_SPEECH_SECONDS:
        return _refusal(recording, _too_little(quality.speech_seconds))
    new_rate = WIDE_RATE if rate > TELEPHONE_RATE else TELEPHONE_RATE
    return Heard(recording, resample(samples, rate, new_rate), new_rate)


def _spread_order(count: int) -> list[int]:
    """An order in which the first few, however many, lie evenly over the whole."""
    golden_ratio = (1 + 5**0.5) / 2
    return sorted(range(count), key=lambda place: place * golden_ratio % 1)


def _too_little(seconds: float) -> str:
    return f"it has too little speech: {seconds:.2f} s, where {LEAST_SPEECH_SECONDS} s is the least"


def _refusal(recording: Recording, problem: str) -> Heard:
    return Heard(replace(recording, problem=problem), np.empty(0, np.float32), TELEPHONE_RATE)
