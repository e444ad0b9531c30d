"""Small mixtures, compiled: with so few components, a matrix product is less work than what follows it."""

from typing import Any

import numpy as np

from twosec.arrays import Floats
from twosec.compiled import compiled
from twosec.lanes import LANES, aligned, larger, load, store

# exp(x) is exp(x / 32) ** 32: Taylor's cubic and five squarings, which keep log-likelihoods within 1e-4.
_SQUARINGS = 5
_C0, _C1, _C2, _C3 = np.array([1, 1 / 32, 1 / 32**2 / 2, 1 / 32**3 / 6], np.float32)
_FLOOR = np.float32(-32)  # the cubic holds no further, and such densities add nothing

_GROUP = 4  # components whose sums are in registers together
_TILES_PER_BLOCK = 16


def tiled(frames: Floats, centre: Floats) -> Floats:
    """[tiles, 1 + dim, LANES]: 1 and the centred values, a frame a lane. The last tile ends in zeros."""
    rows = np.zeros((-(-len(frames) // LANES) * LANES, 1 + len(centre)), np.float32)
    rows[: len(frames), 0], rows[: len(frames), 1:] = 1, frames - centre
    tiles = aligned(rows.size // LANES, LANES).reshape(-1, rows.shape[1], LANES)
    tiles[:] = rows.reshape(len(tiles), LANES, rows.shape[1]).mT
    return tiles


def log_likelihoods(tiles: Floats, coefficients: Floats) -> Floats:
    """[mixtures, tiles * LANES], given `Gmm.coefficients` stacked: [mixtures, components, 1 + 2 dim]."""
    best, totals = (aligned(len(coefficients), len(tiles) * LANES) for _ in range(2))
    _densities_of_each(tiles, coefficients, aligned(coefficients.shape[1], LANES), best, totals)
    best += np.log(totals, out=totals)
    return best


def moment_sums(tiles: Floats, coefficients: Floats) -> tuple[Floats, float]:
    """Each component's sum of moments, by posterior, and the frames' summed log-likelihood."""
    size, width = coefficients.shape
    total, totals = np.empty((size, width)), np.empty(len(tiles) * LANES, np.float32)
    best = _add_all(tiles, coefficients, totals, total)
    return total, best + float(np.log(totals, out=totals).sum(dtype=np.float64))


@compiled(inline=True)
def _densities(tile: Floats, coefficients: Floats, out: Floats) -> tuple[Any, Any]:
    """Fill `out` [components, LANES] with densities relative to the best. Returns its log, and their sum."""
    dim, last = len(tile) - 1, len(coefficients) - 1
    best = zeros = load(tile, 0) * 0
    best = best - np.inf
    for first in range(0, last + 1, _GROUP):
        i, j, k = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = coefficients[first], coefficients[i], coefficients[j], coefficients[k]
        p, q, r, s = zeros + a[0], zeros + b[0], zeros + c[0], zeros + d[0]
        for column in range(dim):
            x, linear, square = (
                load(tile, (1 + column) * LANES),
                np.uintp(1 + column),
                np.uintp(1 + dim + column),
            )
            p, q = p + x * (a[linear] + x * a[square]), q + x * (b[linear] + x * b[square])
            r, s = r + x * (c[linear] + x * c[square]), s + x * (d[linear] + x * d[square])
        store(out, first * LANES, p)
        store(out, i * LANES, q)
        store(out, j * LANES, r)
        store(out, k * LANES, s)
        best = larger(best, larger(larger(p, q), larger(r, s)))
    total = zeros
    for component in range(last + 1):
        x = larger(load(out, component * LANES) - best, _FLOOR)
        density = _C0 + x * (_C1 + x * (_C2 + x * _C3))
        for _ in range(_SQUARINGS):
            density = density * density
        store(out, component * LANES, density)
        total = total + density
    return best, total


@compiled()
def _densities_of_each(
    tiles: Floats, coefficients: Floats, scratch: Floats, bests: Floats, totals: Floats
) -> None:
    for mixture in range(len(coefficients)):
        own = coefficients[mixture]
        for tile in range(len(tiles)):
            best, total = _densities(tiles[tile], own, scratch)
            store(bests, (mixture * len(tiles) + tile) * LANES, best)
            store(totals, (mixture * len(tiles) + tile) * LANES, total)


@compiled(fastmath=True)
def _add_all(tiles: Floats, coefficients: Floats, totals: Floats, total: Floats) -> float:
    """Fills `total`, and each frame's `totals` of densities. Returns the sum of the best log densities."""
    (size, width), bests, summed = coefficients.shape, np.empty(LANES, np.float32), 0.0
    posteriors, sums = aligned(_TILES_PER_BLOCK * size, LANES), aligned((size + _GROUP) * width, LANES)
    sums[:] = 0
    for start in range(0, len(tiles), _TILES_PER_BLOCK):
        block = tiles[start : start + _TILES_PER_BLOCK]
        for tile in range(len(block)):
            best, density = _densities(block[tile], coefficients, posteriors[tile * size :])
            is_frame = load(block[tile], 0)
            store(totals, (start + tile) * LANES, is_frame * density + (1 - is_frame))
            store(bests, 0, is_frame * best)
            for lane in range(LANES):
                summed += bests[lane]
            for row in range(tile * size, (tile + 1) * size):
                store(posteriors, row * LANES, load(posteriors, row * LANES) * (is_frame / density))
        _add_block(block, posteriors, size, sums)
    for component in range(size):
        for column in range(width):
            total[component, column] = sums[component * width + column].sum()
    return summed


@compiled(inline=True)
def _add_to(sums: Floats, row: int, width: int, values: tuple[Any, ...]) -> None:
    for member in range(_GROUP):
        at = (row + member * width) * LANES
        store(sums, at, load(sums, at) + values[member])


@compiled()
def _add_block(tiles: Floats, posteriors: Floats, size: int, sums: Floats) -> None:
    """`posteriors` are [tiles * size, LANES]. `sums` have spare rows, for a last group that isn't full."""
    dim, zeros = tiles.shape[1] - 1, load(tiles, 0) * 0
    for first in range(0, size, _GROUP):
        i, j, k = min(first + 1, size - 1), min(first + 2, size - 1), min(first + 3, size - 1)
        for column in range(1 + dim):
            p = q = r = s = pp = qq = rr = ss = zeros
            for tile in range(len(tiles)):
                x, row = load(tiles, (tile * (1 + dim) + column) * LANES), tile * size
                a, b = load(posteriors, (row + first) * LANES), load(posteriors, (row + i) * LANES)
                c, d = load(posteriors, (row + j) * LANES), load(posteriors, (row + k) * LANES)
                p, q, r, s, xx = p + a * x, q + b * x, r + c * x, s + d * x, x * x
                pp, qq, rr, ss = pp + a * xx, qq + b * xx, rr + c * xx, ss + d * xx
            _add_to(sums, first * (1 + 2 * dim) + column, 1 + 2 * dim, (p, q, r, s))
            if column:
                _add_to(sums, first * (1 + 2 * dim) + dim + column, 1 + 2 * dim, (pp, qq, rr, ss))
