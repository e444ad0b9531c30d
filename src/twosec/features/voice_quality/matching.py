"""Waveform matching: where a stretch of the signal repeats. Compiled, as each pulse is found from the last.

The signal is oversampled, and places and lengths are in its samples. Sums take only every OVERSAMPLING-th
sample, so the oversampling buys precision in the lag at no cost.
"""

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.compiled import compiled

OVERSAMPLING = 4
# With whole samples as steps, a strong high formant can hide the true peak between two of them.
_COARSE_STEP = 2
# The next period is sought within this factor of the pitch track's.
_REACH = 1.25
# A cycle that resembles the last one less than this gets no pulse.
_LEAST_CORRELATION = 0.5
_CLEAR_CORRELATION = 0.7
# A pulse's amplitude is the RMS under a Hann window that reaches this share of a period either way.
_PULSE_WIDTH = 0.2


@compiled(fastmath=True)
def _correlation(signal: Floats, start: int, length: int, lag: int) -> float:
    """Normalised, of a stretch and the one `lag` later; 0 if that is outside the signal."""
    if min(start, start + lag) < 0 or max(start, start + lag) + length > len(signal):
        return 0.0
    stretch, shifted = signal[start : start + length], signal[start + lag : start + lag + length]
    product = energy = shifted_energy = 0.0
    for step in range(length // OVERSAMPLING):
        value, shifted_value = stretch[step * OVERSAMPLING], shifted[step * OVERSAMPLING]
        product += value * shifted_value
        energy += value * value
        shifted_energy += shifted_value * shifted_value
    return float(product / np.sqrt(energy * shifted_energy + 1e-300))


@compiled()
def _best_lag(signal: Floats, start: int, length: int, first: int, last: int, step: int) -> int:
    best_lag, best = first, -1.0
    for lag in range(first, last + 1, step):
        correlation = _correlation(signal, start, length, lag)
        if correlation > best:
            best_lag, best = lag, correlation
    return best_lag


@compiled()
def _best_match(signal: Floats, start: int, length: int, period: float) -> tuple[float, float]:
    """The lag near `period` (negative to look back) at which the stretch repeats best, and how well."""
    near, far = int(period / _REACH), int(period * _REACH)
    coarse = _best_lag(signal, start, length, min(near, far), max(near, far), _COARSE_STEP)
    best_lag = _best_lag(signal, start, length, coarse - _COARSE_STEP + 1, coarse + _COARSE_STEP - 1, 1)
    best = _correlation(signal, start, length, best_lag)
    before = _correlation(signal, start, length, best_lag - 1)
    after = _correlation(signal, start, length, best_lag + 1)
    if min(before, after) <= 0 or max(before, after) >= best:  # the signal ends, or there is no peak
        return float(best_lag), best
    offset = 0.5 * (before - after) / (before - 2 * best + after)
    return best_lag + offset, best - 0.25 * (before - after) * offset


@compiled()
def periodicities(signal: Floats, centres: Ints, periods: Floats, window: int) -> Floats:
    """[centres]: how well `window` samples, or a period if that is longer, match those a period later."""
    matches = np.zeros(len(centres))
    for frame, period in enumerate(periods):
        length = max(window, int(period))
        last_start = len(signal) - length - int(period * _REACH) - 2 * OVERSAMPLING
        start = max(min(centres[frame] - int(length + period) // 2, last_start), 0)
        matches[frame] = _best_match(signal, start, length, period)[1]
    return matches


@compiled()
def follow_pulses(
    signal: Floats, first: float, limit: float, periods: Floats, origin: float, hop: float
) -> Floats:
    """The like points of each cycle from `first` towards `limit`, either way.

    The voiced stretch has `periods`, one every `hop` from `origin` on. The pitch glides too fast in the first
    and last cycles for the tracker, so the pulses go on past the stretch while they clearly repeat.
    """
    direction, place, pulses = 1 if limit > first else -1, first, [first]
    while True:
        period = periods[min(max(round((place - origin) / hop), 0), len(periods) - 1)]
        if not 0 <= place + direction * period * (_REACH + 0.5) < len(signal):
            break  # the best match might lie past the signal's end
        lag, correlation = _best_match(signal, int(place - period / 2), int(period), direction * period)
        place += lag if correlation > _LEAST_CORRELATION else direction * period
        voiced = 0 <= round((place - origin) / hop) < len(periods)
        if (limit - place) * direction <= 0 or (not voiced and correlation < _CLEAR_CORRELATION):
            break
        if correlation > _LEAST_CORRELATION:
            pulses.append(place)
    return np.array(pulses)


@compiled(fastmath=True)
def pulse_amplitudes(signal: Floats, pulses: Floats, periods: Floats) -> Floats:
    """[pulses]"""
    amplitudes = np.zeros(len(pulses))
    for number, pulse in enumerate(pulses):
        reach, energy, total = _PULSE_WIDTH * periods[number], 0.0, 1e-9
        for place in range(max(int(pulse - reach) + 1, 0), min(int(pulse + reach) + 1, len(signal))):
            weight = (1 + np.cos(np.pi * (place - pulse) / reach)) ** 2
            energy += weight * signal[place] ** 2
            total += weight
        amplitudes[number] = np.sqrt(energy / total)
    return amplitudes
