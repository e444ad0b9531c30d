"""Taking clicks and crackle out of speech."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twosec.arrays import Floats

BLOCK_SAMPLES = 128

# How far a sample lies from the mean of its two neighbours, in medians of that distance over its block.
CLICK_MEDIANS = 15.0
SUSPECT_MEDIANS = 2.5

# Glottal pulses and plosives can pass for clicks, but they don't hold this much of a recording's energy.
LEAST_CLICK_SHARE = 0.25


def suppress_impulses(samples: Floats) -> Floats:
    """If clicks hold much of the energy, replace each suspect sample with the median of the five round it."""
    padded = np.pad(samples, 2, "reflect")
    jumps = np.abs(samples - (padded[1:-3] + padded[3:-1]) / 2)
    blocks = np.resize(jumps, (-(-len(jumps) // BLOCK_SAMPLES), BLOCK_SAMPLES))
    usual = np.repeat(np.sort(blocks, axis=1)[:, BLOCK_SAMPLES // 2], BLOCK_SAMPLES)[: len(jumps)]
    clicks = jumps[jumps > CLICK_MEDIANS * usual]
    if clicks @ clicks <= LEAST_CLICK_SHARE * (samples @ samples):
        return samples
    suspects, repaired = np.flatnonzero(jumps > SUSPECT_MEDIANS * usual), samples.copy()
    repaired[suspects] = np.median(sliding_window_view(padded, 5)[suspects], axis=1)
    return repaired
