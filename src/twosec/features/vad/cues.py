"""What tells speech from other sounds, every 40 ms. Gain changes nothing.

Speech is voiced, rises and falls with its syllables, moves its formants, never holds a pitch for long and
never repeats itself exactly. Only the telephone band is used, so a call is judged as its original would be.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twosec.arrays import Floats
from twosec.features.framing import frame_starts
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra
from twosec.features.vad.levels import decibels, sliding

RATE = 8000
STEPS_PER_SECOND = 25

_FRAMES = SpectrumSettings(
    sample_frequency=RATE,
    frame_length=64,
    frame_shift=1000 / STEPS_PER_SECOND,
    snip_edges=False,
    window_type="hanning",
    preemphasis_coefficient=0,
)
_BINS = slice(6, 230)  # 90 to 3600 Hz
_BAND_EDGES = np.array([0, 10, 22, 38, 58, 82, 110, 142, 180])
_PITCH = PitchSettings(silence_db=45)  # speech beside a loud siren is still voiced
_RANGE_DB = 50.0
_FLOOR = 1e-7  # of a bin's power, for samples that peak at 1
_HELD_LAGS, _CHANGE_LAGS, _LEVEL_LAGS = (1, 2, 5), (1, 2, 4), (-2, -1, 1, 2)
_PITCH_STEPS = (0.002, 0.01, 0.04, 0.15)
_REPEAT_LAGS, _REPEAT_FRAMES = (4, 36), 8
_CONTEXTS = ((-5, 0), (1, 6), (-24, 0), (1, 25))
"""The frames over which the cues are averaged, counted from each."""
_SPREAD_CONTEXT = (-10, 11)
_LOUDNESS_POWER = 0.4


def measure_cues(samples: Floats) -> Floats:
    """[steps, cues] of samples at RATE, which are not all alike: those of each frame, pooled around it."""
    centred = samples - samples.mean()
    cues, level = _frame_cues(centred / np.abs(centred).max())
    # Loud frames count for more, so that a cue tells of the sound and not of the pauses in it.
    weights = 10 ** (_LOUDNESS_POWER / 10 * level[:, None].astype(float))
    sums = np.cumsum(
        np.column_stack([weights, weights * level[:, None], weights * cues, weights * cues**2]), 0
    )
    sums = np.vstack([np.zeros(sums.shape[1]), sums])
    firsts, count = np.arange(len(cues)), cues.shape[1]

    def means(context: tuple[int, int], columns: int) -> Floats:
        first = (firsts + context[0]).clip(0, len(cues) - 1)
        totals = sums[np.clip(firsts + context[1], first + 1, len(cues)), :columns] - sums[first, :columns]
        return np.asarray(totals[:, 1:] / totals[:, :1], np.float32)

    pooled = [means(context, 2 + count) for context in _CONTEXTS]
    for mean in pooled:
        mean[:, 0] = (mean[:, 0] - level).clip(-_RANGE_DB, _RANGE_DB)
    mean, square = np.hsplit(means(_SPREAD_CONTEXT, sums.shape[1])[:, 1:], 2)
    return np.hstack([cues, *pooled, np.sqrt(np.maximum(square - mean**2, 0))])


def _frame_cues(samples: Floats) -> tuple[Floats, Floats]:
    """[frames, cues], and each frame's level in dB."""
    starts = frame_starts(len(samples), RATE, _FRAMES)
    power = np.vstack(
        [block.power[:, _BINS] + _FLOOR for block in power_spectra(samples, starts, RATE, _FRAMES)]
    )
    total = power.sum(axis=1)
    # The lowest band is hum and rumble as often as it is speech.
    level = decibels(power[:, _BAND_EDGES[1] :].sum(axis=1))
    bands = decibels(np.add.reduceat(power, _BAND_EDGES, axis=1) / total[:, None]).clip(-_RANGE_DB)
    compressed = np.sqrt(np.sqrt(power / total[:, None]))
    partials = _partials(compressed)
    ripple = np.linalg.norm(partials, axis=1) + 1e-6
    partials /= ripple[:, None]
    around = sliding(level, 13)
    cues = [
        *bands.T,
        ripple,
        compressed.mean(axis=1),
        power.max(axis=1) / total,
        np.minimum(around.max(axis=1) - level, _RANGE_DB),
        np.minimum(level - around.min(axis=1), _RANGE_DB),
        *(np.sqrt((level - _earlier(level, lag)).clip(0, _RANGE_DB)) for lag in _LEVEL_LAGS),
        *(np.sqrt(np.abs(bands - _earlier(bands, lag)).mean(axis=1)) for lag in _CHANGE_LAGS),
        *(np.vecdot(partials, _earlier(partials, lag)) for lag in _HELD_LAGS),
        *_repetition(partials, bands + level[:, None]),
        *_pitch_cues(samples, len(starts)),
    ]
    return np.array(cues, np.float32).T, level


def _earlier(values: Floats, lag: int) -> Floats:
    """Mirrored at the ends."""
    return values.take(np.abs(np.arange(len(values)) - lag), axis=0, mode="clip")


def _partials(compressed: Floats) -> Floats:
    """The ripple of [frames, bins] about its smooth envelope."""
    smoother = np.hanning(15).astype(np.float32)
    ripple = np.eye(len(smoother), dtype=np.float32)[len(smoother) // 2] - smoother / smoother.sum()
    return np.asarray(sliding_window_view(compressed, len(ripple), axis=1) @ ripple)


def _repetition(partials: Floats, bands: Floats) -> tuple[Floats, Floats]:
    """How like the sound at another time nearby each frame's is: in its partials, and in its band levels."""
    nearest, furthest = _REPEAT_LAGS
    motion = np.tanh((bands - _earlier(bands, 1)) / 10)
    phrases = sliding(motion, _REPEAT_FRAMES).reshape(len(motion), -1)
    phrases = phrases / (np.linalg.norm(phrases, axis=1, keepdims=True) + 1e-3)
    apart = np.abs(np.arange(-furthest, furthest + 1)) >= nearest
    notes, rhythm = (_similarities(vectors, furthest)[:, apart] for vectors in (partials, phrases))
    return notes.max(axis=1), rhythm.max(axis=1)


def _similarities(vectors: Floats, reach: int) -> Floats:
    """[frames, 2 * reach + 1]: each vector times those around it, and 0 past the ends."""
    margin = np.zeros((reach, vectors.shape[1]), vectors.dtype)
    padded = np.vstack([margin, vectors, margin])
    rows = []
    for first in range(0, len(vectors), reach):
        products = vectors[first : first + reach] @ padded[first : first + 3 * reach].T
        rows.append(sliding_window_view(products.ravel(), 2 * reach + 1)[:: products.shape[1] + 1])
    return np.vstack(rows)


def _pitch_cues(samples: Floats, frames: int) -> Floats:
    """[cues, frames]. Pitch moves quickly, so it is read twice a frame."""
    pitch = track_pitch(samples, RATE, _PITCH).at((np.arange(2 * frames) + 0.5) / (2 * STEPS_PER_SECOND))
    octaves = np.log2(np.maximum(pitch.f0, 1) / 200) * pitch.voiced
    unbroken = pitch.voiced & (_earlier(pitch.f0, 1) > 0)
    step = octaves - _earlier(octaves, 1)
    bend = np.abs(step - _earlier(step, 1))
    cues = np.array(
        [
            pitch.periodicity,
            octaves,
            np.maximum(octaves - 1, 0),
            unbroken * step.clip(-0.1, 0.1),
            *(unbroken * np.exp(-np.abs(step) / size) for size in _PITCH_STEPS),
            *(unbroken * np.exp(-bend / size) for size in _PITCH_STEPS[:2]),
        ]
    )
    return np.asarray(cues[:, ::2] + cues[:, 1::2])
