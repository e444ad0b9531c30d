"""Short-time power spectra, a cache-sized block of frames at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Ints, blocks
from twosec.features.framing import WINDOWS, FrameSettings, cut_frames, window
from twosec.settings import option

BLOCK_SAMPLES = 2**16


@dataclass(frozen=True)
class SpectrumSettings(FrameSettings):
    window_type: str = option("povey", "window shape", choices=WINDOWS)
    remove_dc_offset: bool = option(True, "subtract each frame's mean")
    preemphasis_coefficient: float = option(0.97, "0 for none", minimum=0, maximum=1)
    round_to_power_of_two: bool = option(True, "pad each frame with zeros for the FFT")

    def fft_length_at(self, rate: int) -> int:
        length = self.length_at(rate)
        return 1 << (length - 1).bit_length() if self.round_to_power_of_two else length


class SpectrumBlock(NamedTuple):
    rows: slice
    """Which of the frames these are."""
    power: Floats
    """[frames, fft_length // 2 + 1]; the next block overwrites it."""
    raw_energy: Floats
    """[frames], before pre-emphasis and the window."""


def power_spectra(
    samples: Floats, starts: Ints, rate: int, settings: SpectrumSettings, fft_length: int = 0
) -> Iterator[SpectrumBlock]:
    """Kaldi's analysis of the frames that begin at `starts`: mean removal, pre-emphasis, window, FFT."""
    from scipy.fft import rfft

    length, fft_length = settings.length_at(rate), fft_length or settings.fft_length_at(rate)
    size = min(len(starts), max(BLOCK_SAMPLES // fft_length, 8))
    taper = window(settings.window_type, length)
    padded = np.zeros((size, fft_length), np.float32)
    power = np.empty((size, fft_length // 2 + 1), np.float32)
    for rows in blocks(len(starts), size):
        count = rows.stop - rows.start
        frames, energy = _emphasised(cut_frames(samples, starts[rows], length), settings)
        np.einsum("tn,n->tn", frames, taper, out=padded[:count, :length])
        parts = rfft(padded[:count]).view(np.float32)
        np.square(parts, out=parts)
        yield SpectrumBlock(rows, np.add(parts[:, ::2], parts[:, 1::2], out=power[:count]), energy)


def _emphasised(frames: Floats, settings: SpectrumSettings) -> tuple[Floats, Floats]:
    """The frames after mean removal and pre-emphasis, and their energies between those two steps."""
    if settings.remove_dc_offset:
        frames = frames - (np.einsum("tn->t", frames) / frames.shape[1])[:, None]
    energy = np.vecdot(frames, frames)
    if factor := settings.preemphasis_coefficient:
        frames = frames if settings.remove_dc_offset else frames.copy()
        # One pass over the block as a whole; each frame's first sample has no predecessor of its own.
        first, flat = frames[:, 0] * (1 - factor), frames.reshape(-1)
        flat[1:] -= factor * flat[:-1]
        frames[:, 0] = first
    return frames, energy
