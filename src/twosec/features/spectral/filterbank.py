"""Triangular filters over a spectrum, and the cosine transform that turns their logs into cepstra."""

import functools
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats, blocks
from twosec.errors import UserError

# Neighbouring filters cover few bins, so narrow groups skip most of the matrix's zeros.
FILTERS_PER_GROUP = 8


@dataclass(frozen=True)
class Filterbank:
    size: int
    groups: tuple[tuple[slice, slice, Floats], ...]
    """Each is (bins, filters, weights[bins, filters])."""

    def apply(self, spectra: Floats, out: Floats) -> None:
        """[frames, bins] to out[frames, filters]."""
        for bins, filters, weights in self.groups:
            np.matmul(spectra[:, bins], weights, out=out[:, filters])


def mel(hertz: Floats | float) -> Floats:
    return np.asarray(1127 * np.log1p(np.divide(hertz, 700)))


def triangles(scale: str, count: int, fft_length: int, rate: int, low: float, high: float) -> Floats:
    """[bins, filters]: triangles of height 1, straight and evenly spaced on the mel or linear scale."""
    warp = mel if scale == "mel" else np.asarray
    hertz = np.arange(fft_length // 2 + 1) * rate / fft_length
    if scale == "slaney":
        return slaney_triangles(hertz, count, low, high)
    position = (count + 1) * (warp(hertz) - warp(low)) / (warp(high) - warp(low))
    return np.asarray(np.maximum(0, 1 - np.abs(position[:, None] - np.arange(1, count + 1))))


def slaney_triangles(hertz: Floats, count: int, low: float, high: float) -> Floats:
    """[bins, filters]: of area 1, straight in Hz, spaced evenly below 1 kHz and by equal ratios above."""
    growth = np.log(6.4) * 15 / 27
    ends = [edge / 1000 if edge < 1000 else 1 + np.log(edge / 1000) / growth for edge in (low, high)]
    warped = np.linspace(ends[0], ends[1], count + 2)
    corners = 1000 * np.where(warped < 1, warped, np.exp(growth * (warped - 1)))
    filters = (corners[first : first + 3] for first in range(count))
    return np.column_stack([np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in filters])


@functools.lru_cache(maxsize=32)
def filterbank(scale: str, count: int, fft_length: int, rate: int, low: float, high: float) -> Filterbank:
    weights = triangles(scale, count, fft_length, rate, low, high).astype(np.float32)
    if not (weights > 1e-6).any(axis=0).all():
        raise UserError(
            f"--num-mel-bins={count} leaves a filter with no FFT bin at {rate} Hz; "
            "use fewer, or a longer --frame-length"
        )
    groups = []
    for filters in blocks(count, FILTERS_PER_GROUP):
        covered = np.flatnonzero(weights[:, filters].any(axis=1))
        bins = slice(int(covered[0]), int(covered[-1]) + 1)
        groups.append((bins, filters, weights[bins, filters].copy()))
    return Filterbank(count, tuple(groups))


@functools.lru_cache(maxsize=32)
def cosine_transform(bands: int, orders: range) -> Floats:
    """[bands, orders] of the orthonormal DCT-II."""
    order = np.array(orders)
    basis = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, order))
    return np.asarray(basis * np.sqrt(np.where(order == 0, 1, 2) / bands), dtype=np.float32)


@functools.lru_cache(maxsize=32)
def lifter_gains(lifter: float, orders: range) -> Floats:
    return np.asarray(1 + lifter / 2 * np.sin(np.pi / lifter * np.array(orders)), dtype=np.float32)
