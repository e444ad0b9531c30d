"""The compiled transforms. LANES frames go through one FFT side by side, so every step fills a register.

In `work`, row 2n has the real parts of their nth values and row 2n + 1 the imaginary parts.
"""

import functools
from typing import Any

import numpy as np

from twosec.arrays import Complexes, Floats, Ints
from twosec.compiled import compiled
from twosec.features.fourier.odft import cubic_weights, odft_tables
from twosec.lanes import LANES, aligned, load, store, transpose

_PAIR = 2 * LANES
_cubic_weights = compiled(fastmath=True)(cubic_weights)


def windowed_power(frames: Floats, window: Floats, size: int) -> Floats:
    tables = _turns(size // 2), _turns(size), _bit_reversed(size // 2)
    return _power(np.require(frames, np.float32, ["C", "W"]), window, *tables)[:, : len(frames)].T


def odft_between(
    samples: Floats, starts: Ints, windows: Floats, shapes: Ints, positions: Floats
) -> Complexes:
    return _between(samples, starts, windows, shapes, positions, *_between_tables(2 * windows.shape[1]))


@functools.cache
def _between_tables(size: int) -> tuple[Complexes, Complexes, Ints, Floats, Complexes]:
    twiddles, places, mirror, to_centre = odft_tables(size)
    return twiddles, _turns(size // 2), _bit_reversed(size // 2)[places], mirror, to_centre * (2 / size)


@functools.cache
def _turns(count: int) -> Complexes:
    return np.exp(-2j * np.pi * np.arange(count) / count).astype(np.complex64)


@functools.cache
def _bit_reversed(count: int) -> Ints:
    """Where `_fft` leaves each bin."""
    return np.arange(count).reshape((2,) * (count.bit_length() - 1)).T.flatten()


@compiled(inline=True)
def _get(work: Floats, place: int) -> tuple[Any, Any]:
    return load(work, place * _PAIR), load(work, place * _PAIR + LANES)


@compiled(inline=True)
def _put(work: Floats, place: int, real: Any, imag: Any) -> None:
    store(work, place * _PAIR, real)
    store(work, place * _PAIR + LANES, imag)


@compiled(inline=True)
def _put_turned(work: Floats, place: int, real: Any, imag: Any, turn: complex) -> None:
    _put(work, place, real * turn.real - imag * turn.imag, real * turn.imag + imag * turn.real)


@compiled()
def _gather(samples: Floats, starts: Ints, windows: Floats, shapes: Ints, rows: Floats) -> None:
    """Up to LANES windowed frames, each into a column of `rows`."""
    length = windows.shape[1]
    for tile in range(0, length, LANES):
        first = min(tile, length - LANES)
        for lane in range(LANES):
            frame = min(lane, len(starts) - 1)
            values = load(samples, starts[frame] + first) * load(windows, shapes[frame] * length + first)
            store(rows, (first + lane) * LANES, values)
        transpose(rows, first * LANES)


@compiled()
def _fft(work: Floats, turns: Complexes) -> None:
    """In place, by decimation in frequency, two halvings at a time."""
    count = span = len(turns)
    while span >= 4:
        quarter, stride = span // 4, count // span
        for block in range(0, count, span):
            for step in range(quarter):
                a = block + step
                b, c, d = a + quarter, a + 2 * quarter, a + 3 * quarter
                (ar, ai), (br, bi), (cr, ci), (dr, di) = (
                    _get(work, a),
                    _get(work, b),
                    _get(work, c),
                    _get(work, d),
                )
                ar, ai, cr, ci = ar + cr, ai + ci, ar - cr, ai - ci
                br, bi, dr, di = br + dr, bi + di, br - dr, bi - di
                _put(work, a, ar + br, ai + bi)
                _put_turned(work, b, ar - br, ai - bi, turns[np.uintp(2 * step * stride)])
                _put_turned(work, c, cr + di, ci - dr, turns[np.uintp(step * stride)])
                _put_turned(work, d, cr - di, ci + dr, turns[np.uintp(3 * step * stride)])
        span = quarter
    for a in range(0, count if span == 2 else 0, 2):
        (ar, ai), (br, bi) = _get(work, a), _get(work, a + 1)
        _put(work, a, ar + br, ai + bi)
        _put(work, a + 1, ar - br, ai - bi)


@compiled()
def _power(frames: Floats, window: Floats, turns: Complexes, half_turns: Complexes, places: Ints) -> Floats:
    """[bins, frames or more]. Even samples go in as real parts and odd ones as imaginary, and part again."""
    # Rows whose length is an odd number of cache lines don't compete for the same few places in the cache.
    half, width = len(turns), (-(-len(frames) // LANES) | 1) * LANES
    work, power = aligned(2 * half, LANES), aligned(half + 1, width)
    samples, starts = frames.reshape(-1), np.arange(0, frames.size, len(window))
    halved, shapes = (window / np.float32(2)).reshape(1, -1), np.zeros(LANES, np.intp)
    for first in range(0, len(starts), LANES):
        _gather(samples, starts[first : first + LANES], halved, shapes, work)
        for row in range(len(window), 2 * half):
            store(work, row * LANES, 0)
        _fft(work, turns)
        for low in range(half // 2 + 1):
            (ar, ai), (br, bi) = _get(work, places[low]), _get(work, places[-low])
            even_r, even_i, odd_r, odd_i, turn = ar + br, ai - bi, ai + bi, br - ar, half_turns[low]
            odd_r, odd_i = odd_r * turn.real - odd_i * turn.imag, odd_r * turn.imag + odd_i * turn.real
            real, imag = even_r + odd_r, even_i + odd_i
            store(power, low * width + first, real * real + imag * imag)
            real, imag = even_r - odd_r, even_i - odd_i
            store(power, (half - low) * width + first, real * real + imag * imag)
    return power


@compiled(fastmath=True)
def _between(
    samples: Floats,
    starts: Ints,
    windows: Floats,
    shapes: Ints,
    positions: Floats,
    twiddles: Complexes,
    turns: Complexes,
    places: Ints,
    mirror: Floats,
    to_centre: Complexes,
) -> Complexes:
    half, quarter = len(turns), len(turns) // 2
    work, bins = aligned(2 * half, LANES), aligned(2 * half, LANES)
    values = np.empty(positions.shape, np.complex64)
    for first in range(0, len(starts), LANES):
        _gather(samples, starts[first : first + LANES], windows, shapes[first : first + LANES], bins)
        for n in range(quarter):  # the frame's ends are padding, so each folded value has one part
            late, early = load(bins, (quarter + n) * LANES), load(bins, n * LANES)
            _put(work, n, late * twiddles[n].real, late * twiddles[n].imag)
            _put(work, quarter + n, early * -twiddles[quarter + n].imag, early * twiddles[quarter + n].real)
        _fft(work, turns)
        for n in range(half):
            real, imag = _get(work, places[n])
            _put_turned(bins, n, real, imag * mirror[n], to_centre[n])
        for frame in range(first, min(first + LANES, len(starts))):
            lane = np.uintp(frame - first)
            for column in range(positions.shape[1]):
                position = positions[frame, column]
                if column and position == positions[frame, column - 1]:
                    values[frame, column] = values[frame, column - 1]
                    continue
                below = int(position)
                weights, sum_r, sum_i = _cubic_weights(position - below), 0.0, 0.0
                for step in range(4):
                    row = 2 * min(max(below + step - 1, 0), half - 1)
                    sum_r += weights[step] * bins[np.uintp(row), lane]
                    sum_i += weights[step] * bins[np.uintp(row + 1), lane]
                values[frame, column] = complex(sum_r, sum_i)
    return values
