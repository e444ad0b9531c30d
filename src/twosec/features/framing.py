"""Where frames lie in a signal. Features that share FrameSettings and spans line up row by row."""

import math
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, Ints, ranges
from twosec.errors import UnusableAudio, UserError
from twosec.settings import Settings, option

WINDOWS = ("povey", "hamming", "hanning", "sine", "blackman", "rectangular")


@dataclass(frozen=True)
class FrameSettings(Settings):
    sample_frequency: float = option(
        16000.0, "audio is resampled to this rate, Hz; 0 keeps its own", minimum=0, maximum=384000
    )
    frame_length: float = option(
        25.0, "ms; 0 is Voicebox's rule, the largest power of two within 30 ms", minimum=0, maximum=1000
    )
    frame_shift: float = option(10.0, "ms; 0 is half a frame", minimum=0, maximum=1000)
    snip_edges: bool = option(True, "only whole frames; if false, one frame a shift, with the ends mirrored")

    def rate_for(self, audio_rate: int) -> int:
        return round(self.sample_frequency) or audio_rate

    def length_at(self, rate: int) -> int:
        """Frame length in samples."""
        if not self.frame_length:
            return 1 << int(math.log2(0.03 * rate))
        return _whole_samples("--frame-length", self.frame_length, rate, least=2)

    def shift_at(self, rate: int) -> int:
        """Frame shift in samples."""
        if not self.frame_shift:
            return self.length_at(rate) // 2
        return _whole_samples("--frame-shift", self.frame_shift, rate, least=1)


def resample(samples: Floats, rate: int, new_rate: int) -> Floats:
    if rate == new_rate:
        return samples
    import soxr

    resampled: Floats = soxr.resample(samples, rate, new_rate)
    return resampled


def frame_starts(num_samples: int, rate: int, settings: FrameSettings, spans: Floats | None = None) -> Ints:
    """The first sample of each frame, in order. Raises UnusableAudio if there is no frame.

    With `spans` ([n, 2] seconds), framing starts afresh in each span and no frame leaves its span.
    """
    length, shift = settings.length_at(rate), settings.shift_at(rate)
    starts: Ints
    if spans is not None:
        first, end = np.clip(np.round(np.reshape(spans, (-1, 2)) * rate), 0, num_samples).astype(np.int64).T
        starts = ranges(first, np.maximum((end - first - length) // shift + 1, 0), shift)
    elif settings.snip_edges:
        starts = np.arange(0, num_samples - length + 1, shift)
    else:
        starts = np.arange((num_samples + shift // 2) // shift) * shift + shift // 2 - length // 2
    if not len(starts):
        what = "its selected speech" if spans is not None else f"{1000 * num_samples / rate:.0f} ms"
        raise UnusableAudio(f"{what} is too short for one frame of {1000 * length / rate:.0f} ms")
    return starts


def cut_frames(samples: Floats, starts: Ints, length: int) -> Floats:
    """[frames, length], read-only: a view where frames are evenly spaced. The signal's ends are mirrored."""
    stretch, starts = covering_stretch(samples, starts, length)
    return sliding_frames(stretch, length)[frame_places(starts)]


def sliding_frames(samples: Floats, length: int) -> Floats:
    """NumPy's sliding_window_view, without the overhead that would show on every short file."""
    buffer, strides = np.ascontiguousarray(samples).data.toreadonly(), (samples.itemsize, samples.itemsize)
    return np.ndarray((len(samples) - length + 1, length), samples.dtype, buffer, strides=strides)


def frame_places(starts: Ints) -> Ints | slice:
    """The starts within a `covering_stretch`, as a slice if they are evenly spaced."""
    steps = starts[1:] - starts[:-1]
    return (
        slice(None, None, steps[0]) if len(steps) and steps[0] > 0 and (steps == steps[0]).all() else starts
    )


def covering_stretch(samples: Floats, starts: Ints, length: int) -> tuple[Floats, Ints]:
    """The part of the signal that the frames lie in, mirrored past its ends, and their starts within it."""
    first, end = int(starts.min()), int(starts.max()) + length
    if first >= 0 and end <= len(samples):
        return samples[first:end], starts - first
    margins = max(-first, 0), max(end - len(samples), 0)
    padded = np.pad(samples, margins, "symmetric")
    return padded[first + margins[0] : end + margins[0]], starts - first


def window(kind: str, length: int) -> Floats:
    """One of WINDOWS, as Kaldi defines it."""
    angle = 2 * np.pi * np.arange(length) / (length - 1)
    shapes = {
        "povey": (0.5 - 0.5 * np.cos(angle)) ** 0.85,
        "hamming": 0.54 - 0.46 * np.cos(angle),
        "hanning": 0.5 - 0.5 * np.cos(angle),
        "sine": np.sin(angle / 2),
        "blackman": 0.42 - 0.5 * np.cos(angle) + 0.08 * np.cos(2 * angle),
        "rectangular": np.ones(length),
    }
    return np.asarray(shapes[kind], dtype=np.float32)


def _whole_samples(name: str, milliseconds: float, rate: int, least: int) -> int:
    # Kaldi truncates. The nudge keeps a length that was typed to a few decimals from losing a sample.
    count = int(rate * milliseconds / 1000 + 0.01)
    if count < least:
        raise UserError(f"{name}={milliseconds:g} is too short at {rate} Hz; it is in milliseconds")
    return count
