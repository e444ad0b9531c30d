"""The step in NRD from each harmonic to the next: what the default features and polarity are made of.

A step is the phase of harmonic h + 1, less that of h, less that of the fundamental. An error in the
fundamental's phase counts once in it, and h times in NRD h. Inverted polarity turns it half a cycle.
"""

import functools
from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Complexes, Floats, Ints
from twosec.features.fourier import is_compiled
from twosec.features.nrd.harmonics import Harmonics

_BAND_WARP_HZ = 2500.0
_PITCH_CLASSES_PER_OCTAVE = 96
_LOWEST_OCTAVE, _OCTAVES = 4, 7  # pitch from 16 to 2048 Hz
# A band that holds only part of a harmonic is pulled towards zero, as if it held this much noise.
_BAND_PRIOR = 0.3


@dataclass(frozen=True)
class PhaseSteps:
    """Arrays are [frames, harmonics - 1]. A step is a point on the unit circle, or inside it if unreliable.

    `source` is `whole` without the minimum phase that the harmonics' amplitudes imply. That takes away
    most of the vowel, and of the microphone and line, and leaves the shape of the glottal pulse.
    """

    whole: Complexes
    source: Complexes

    def polarity_evidence(self) -> float:
        """Above zero if the pulses that excite the vocal tract point as in a falling sawtooth."""
        return float(self.source.real[:, 1:].sum())

    def centring(self) -> Complexes:
        """[frames, 1]: the turn that measures steps from their own mean, and not from the fundamental."""
        return _direction(self.source.sum(axis=1, keepdims=True)).conj()

    def without_fundamental(self, usable: Bools) -> "PhaseSteps":
        """The `usable` steps, centred. Polarity cancels too."""
        turn = usable * PhaseSteps(self.whole, self.source * usable).centring()
        return PhaseSteps(self.whole * turn, self.source * turn)


def reliability(harmonics: Harmonics) -> tuple[Floats, Floats]:
    """Each harmonic's weight in [0, 1], and its amplitude raised to the floor of what can be measured.

    The floor is what the other harmonics leak through the window.
    """
    amplitudes = np.abs(harmonics.values)
    floor = amplitudes @ _leakage(amplitudes.shape[1]) + 1e-20
    return np.clip(amplitudes / floor - 1, 0, 1) * harmonics.present, np.maximum(amplitudes, floor)


def phase_steps(harmonics: Harmonics) -> PhaseSteps:
    weights, amplitudes = reliability(harmonics)
    points = harmonics.values * (weights / amplitudes)
    whole = points[:, 1:] * points[:, :-1].conj()
    whole *= _direction(harmonics.values[:, :1]).conj()
    angle = np.log(amplitudes) @ _minimum_phase_steps(amplitudes.shape[1])
    source = np.empty_like(whole)
    source.real, source.imag = np.cos(angle), -np.sin(angle)
    source *= whole
    return PhaseSteps(whole, source)


def band_features(
    steps: PhaseSteps, f0: Floats, follows: Bools, bands: int, low_hz: float, high_hz: float
) -> Floats:
    """[frames, 5, bands]: mean cosine and sine of the whole and of the source steps, then steadiness.

    Steadiness is the cosine of a step's change to the frames either side. `follows` [frames - 1] says
    which frames come straight after the one before.
    """
    change = (steps.whole[1:] * steps.whole[:-1].conj()).real * follows[:, None]
    planes = np.empty((len(f0), 5, steps.whole.shape[1]), np.float32)
    planes[:, 0], planes[:, 1] = steps.whole.real, steps.whole.imag
    planes[:, 2], planes[:, 3] = steps.source.real, steps.source.imag
    planes[:-1, 4], planes[-1, 4] = change, 0
    planes[1:, 4] += change

    pitch_class = ((np.log2(f0) - _LOWEST_OCTAVE) * _PITCH_CLASSES_PER_OCTAVE).astype(np.intp)
    features = _chosen_products(planes, _band_weights(planes.shape[2], bands, low_hz, high_hz), pitch_class)
    neighbours = np.zeros((len(f0), 1), np.float32)
    neighbours[1:, 0] = follows
    neighbours[:-1, 0] += follows
    features[:, 4] /= np.maximum(neighbours, 1)
    return np.asarray(features)


def _chosen_products(planes: Floats, matrices: Floats, choices: Ints) -> Floats:
    if is_compiled():
        from twosec.features.nrd.loops import chosen_products
        from twosec.lanes import LANES

        if matrices.shape[2] >= LANES:
            return chosen_products(planes, matrices, np.arange(len(matrices))[choices])  # which checks them
    return np.asarray(planes @ matrices[choices])


def _direction(values: Complexes) -> Complexes:
    return np.asarray(values / (np.abs(values) + 1e-20))


@functools.cache
def _leakage(count: int) -> Floats:
    """[count, count]: twice the side lobes between harmonics in the leakiest window, a short sine."""
    bins_apart = 3.5 * np.abs(np.subtract.outer(np.arange(count), np.arange(count)))
    return np.asarray(2 * (bins_apart > 0) / np.abs(4 * bins_apart**2 - 1), np.float32)


@functools.cache
def _minimum_phase_steps(count: int) -> Floats:
    """[count, count - 1]: from log amplitudes to the steps of their minimum phase, by the cepstrum."""
    with_zero_hertz = np.eye(count)[:, np.r_[0, 0:count]]
    cepstra = np.fft.irfft(with_zero_hertz)
    cepstra[:, 1:count] *= 2
    cepstra[:, count + 1 :] = 0
    phases = np.fft.rfft(cepstra).imag[:, 1:]
    return np.asarray(np.diff(phases) - phases[:, :1], np.float32)


@functools.cache
def _band_weights(steps: int, bands: int, low_hz: float, high_hz: float) -> Floats:
    """[pitch classes, steps, bands]: overlapping triangles, a little wider at high frequencies."""
    classes = np.arange(_OCTAVES * _PITCH_CLASSES_PER_OCTAVE) + 0.5
    hertz = np.outer(2 ** (_LOWEST_OCTAVE + classes / _PITCH_CLASSES_PER_OCTAVE), np.arange(steps) + 1.5)
    low, high = np.log1p(np.array([low_hz, high_hz]) / _BAND_WARP_HZ)
    position = (np.log1p(hertz / _BAND_WARP_HZ) - low) / (high - low) * (bands + 1)
    weights = np.maximum(1 - np.abs(position[:, :, None] - np.arange(1, bands + 1)), 0)
    return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + _BAND_PRIOR), np.float32)
