"""A glottal pulse, given as the harmonics of its flow [frames, harmonics], and the measures of its shape."""

import numpy as np

from twosec.arrays import Complexes, Floats

MEASURES = ("naq", "qoq", "h1_h2", "hrf")
POINTS = 256
_TINY = 1e-20


def flow_of(harmonics: Complexes) -> Floats:
    """[frames, POINTS]: one period."""
    return np.fft.irfft(np.insert(harmonics, 0, 0, axis=1), POINTS, norm="forward")


def slope_of(harmonics: Complexes) -> Floats:
    """[frames, POINTS]: the flow's derivative, with time in periods."""
    return flow_of(harmonics * 2j * np.pi * np.arange(1, harmonics.shape[1] + 1))


def closure_of(harmonics: Complexes) -> Floats:
    """[frames]: when the flow falls fastest, in periods."""
    return np.asarray(slope_of(harmonics).argmin(axis=1) / POINTS)


def polarity_evidence(harmonics: Complexes) -> float:
    """Above zero if upright: a closure stops the flow's fall at once, so the second derivative spikes up.

    A further 3 dB an octave keeps the lowest harmonics, where a low first formant misleads, from deciding.
    """
    curvature = flow_of(-harmonics * np.arange(1, harmonics.shape[1] + 1) ** 2.5)
    return float(np.sum(np.mean(curvature**3, axis=1) / (np.mean(curvature**2, axis=1) ** 1.5 + _TINY)))


def pulse_shapes(harmonics: Complexes, points: int) -> Floats:
    """[frames, points]: the flow from just after one closure to the next, scaled to lie between 0 and 1."""
    flow = flow_of(harmonics)
    flow = (flow - flow.min(axis=1, keepdims=True)) / (np.ptp(flow, axis=1, keepdims=True) + _TINY)
    phases = closure_of(harmonics)[:, None] + np.arange(1, points + 1) / points
    return np.take_along_axis(flow, np.rint(phases * POINTS).astype(np.intp) % POINTS, axis=1)


def pulse_measures(harmonics: Complexes) -> Floats:
    """[frames, MEASURES]: the two quotients are shares of a period, and the two ratios are in dB."""
    flow, amplitudes = flow_of(harmonics), np.abs(harmonics) + _TINY
    swing = np.ptp(flow, axis=1) + _TINY
    naq = swing / (_TINY - slope_of(harmonics).min(axis=1))
    qoq = np.mean(flow > (flow.min(axis=1) + swing / 2)[:, None], axis=1)
    h1_h2 = 20 * np.log10(amplitudes[:, 0] / amplitudes[:, 1])
    hrf = 20 * np.log10(amplitudes[:, 1:].sum(axis=1) / amplitudes[:, 0])
    return np.column_stack([naq, qoq, h1_h2, hrf])
