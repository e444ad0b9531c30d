"""Short-time power spectra, a cache-sized block of frames at a time."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twosec.arrays import Floats, Ints, blocks, unbuffered
from twosec.features.fourier import windowed_power
from twosec.features.framing import (
    WINDOWS,
    FrameSettings,
    covering_stretch,
    frame_places,
    sliding_frames,
    window,
)
from twosec.settings import option

BLOCK_SAMPLES = 2**18
BLOCKS_PER_RUN = 8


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
    """[frames, fft_length // 2 + 1]"""
    raw_energy: Floats
    """[frames], before pre-emphasis and the window."""


def power_spectra(
    samples: Floats, starts: Ints, rate: int, settings: SpectrumSettings, fft_length: int = 0
) -> Iterator[SpectrumBlock]:
    """Kaldi's analysis of the frames that begin at `starts`: mean removal, pre-emphasis, window, FFT."""
    length, fft_length = settings.length_at(rate), fft_length or settings.fft_length_at(rate)
    taper = _taper(settings.window_type, length)
    block = np.empty((min(len(starts), max(BLOCK_SAMPLES // fft_length, 8)), length), np.float32)
    for run in blocks(len(starts), BLOCKS_PER_RUN * len(block)):
        emphasised, offsets, firsts, energy = _prepare(samples, starts[run], length, settings)
        for rows in blocks(len(energy), len(block)):
            frames = block[: rows.stop - rows.start]
            with unbuffered():
                np.subtract(emphasised[rows], offsets[rows, None], out=frames)
            frames[:, 0] = firsts[rows]
            power = windowed_power(frames, taper, fft_length)
            yield SpectrumBlock(slice(run.start + rows.start, run.start + rows.stop), power, energy[rows])


_taper = functools.lru_cache(maxsize=8)(window)


def _prepare(samples: Floats, starts: Ints, length: int, settings: SpectrumSettings) -> tuple[Floats, ...]:
    """Pre-emphasise the signal once, not each of its overlapping frames.

    Returns those frames; for each, what its mean adds to them; its true first sample, which has no
    predecessor; and its energy about the mean.
    """
    stretch, starts = covering_stretch(samples, starts, length)
    places = frame_places(starts)
    frames = sliding_frames(stretch, length)[places]
    energy, means = np.vecdot(frames, frames), np.zeros(len(frames), np.float32)
    if settings.remove_dc_offset:
        means = np.einsum("tn->t", frames) / length
        energy -= length * means**2
        # Where the mean was nearly all of the energy, what is left of it is rounding error.
        if len(flat := np.flatnonzero(energy < means**2 * length / 10)):
            energy[flat] = length * frames[flat].var(axis=1)
    factor = settings.preemphasis_coefficient
    firsts = (1 - factor) * (frames[:, 0] - means)
    if factor:
        emphasised = np.empty_like(stretch)
        emphasised[0] = 0
        np.multiply(stretch[:-1], -factor, out=emphasised[1:])
        emphasised += stretch
        frames = sliding_frames(emphasised, length)[places]
    return frames, (1 - factor) * means, firsts, energy
