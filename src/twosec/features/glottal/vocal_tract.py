"""The vocal tract's inverse filter in each frame, by linear prediction that keeps the glottal pulse out."""

import numpy as np

from twosec.arrays import Floats
from twosec.features.spectral.lpc import NOISE_FLOOR, lag_transform, levinson

RATE = 8000

_SOURCE_ORDER = 4
_LOWEST_FORMANT_HZ = 150
_LIP_RADIATION = 0.99
# The weighting window, in periods from the closure: it fades out as the glottis is likely to open.
_WEIGHT_CORNERS = (0, 0.05, 0.15, 0.3, 0.7, 1)
_WEIGHTS = (0.01, 0.01, 1, 1, 0.01, 0.01)


def iterative_filters(frames: Floats, order: int) -> Floats:
    """[frames, order + 1], by Alku's iterative adaptive inverse filtering (IAIF).

    The source's spectral slope and the tract are estimated in turn, each with the other taken out.
    """
    size = 1 << (frames.shape[1] + order).bit_length()
    power = np.abs(np.fft.rfft(frames * np.hanning(frames.shape[1]), size)) ** 2
    to_lags = lag_transform(size, order)
    delays = np.exp(-2j * np.pi * np.outer(np.arange(order + 1), np.fft.rfftfreq(size)))

    def predict(spectra: Floats, poles: int) -> Floats:
        return levinson(spectra @ to_lags[:, : poles + 1])[0]

    def gain(filters: Floats) -> Floats:
        return np.asarray(np.abs(filters @ delays[: filters.shape[1]]) ** 2)

    lips = gain(np.array([[1, -_LIP_RADIATION]]))
    tract = predict(power * gain(predict(power, 1)), order)
    flow = power * gain(tract) / lips
    source = predict(flow, _SOURCE_ORDER)
    return _resonances_only(predict(power * gain(source) / lips, order))


def closed_phase_filters(frames: Floats, phases: Floats, order: int) -> Floats:
    """[frames, order + 1], by linear prediction weighted towards the time when the glottis is closed.

    `phases` [frames, length] gives each sample's time since a closure, in periods. After a closure the tract
    rings freely, so its resonances are not drawn towards the harmonics, as they are at a high pitch in IAIF.
    """
    emphasised = np.diff(frames.astype(np.float64))
    lagged = np.lib.stride_tricks.sliding_window_view(emphasised, order + 1, axis=1)[:, :, ::-1]
    weights = np.interp(phases[:, order + 1 :] % 1, _WEIGHT_CORNERS, _WEIGHTS) * np.hanning(lagged.shape[1])
    covariance = (lagged * weights[:, :, None]).transpose(0, 2, 1) @ lagged
    covariance += (NOISE_FLOOR * covariance[:, :1, :1] + 1e-30) * np.eye(order + 1)
    taps = np.linalg.solve(covariance[:, 1:, 1:], -covariance[:, 1:, :1])[:, :, 0]
    return _resonances_only(np.insert(taps, 0, 1, axis=1))


def _resonances_only(filters: Floats) -> Floats:
    """Without poles too low for a formant, which belong to the source. Unstable poles are reflected."""
    companions = np.tile(np.eye(filters.shape[1] - 1, k=-1), (len(filters), 1, 1))
    companions[:, 0] = -filters[:, 1:]
    poles = np.linalg.eigvals(companions)
    poles /= np.maximum(np.abs(poles), 1) ** 2
    poles *= np.abs(np.angle(poles)) > 2 * np.pi * _LOWEST_FORMANT_HZ / RATE
    taps = np.zeros(filters.shape, complex)
    taps[:, 0] = 1
    for pole in poles.T:
        taps[:, 1:] -= pole[:, None] * taps[:, :-1]
    return taps.real
