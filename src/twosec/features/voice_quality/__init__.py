"""Jitter, shimmer and the harmonics-to-noise ratio: how much each glottal cycle differs from the next."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Bools, Floats, Ints
from twosec.features.framing import frame_starts, resample
from twosec.features.pitch import FRAME_RATE, PitchTrack, track_pitch
from twosec.features.pitch.features import PitchFeatureSettings
from twosec.settings import option

COLUMNS = ("jitter", "shimmer", "hnr")
_HIGHEST_HNR_DB = 60
_OVERRUN_FRAMES = 2


@dataclass(frozen=True)
class VoiceQualitySettings(PitchFeatureSettings):
    voicing_threshold: float = option(
        0.3, "periodicity that voicing needs; low, as rough frames are what is measured", minimum=0, maximum=1
    )
    perturbation_window: float = option(
        100.0, "ms round each frame over which jitter and shimmer are averaged", minimum=10, maximum=5000
    )
    hnr_window: float = option(
        13.3, "ms that are compared with those a period later; at least a period", minimum=0, maximum=200
    )
    max_period_factor: float = option(
        1.3, "neighbouring periods that differ by more are a break in the voice, not jitter", minimum=1
    )
    max_amplitude_factor: float = option(1.6, "the same for amplitudes and shimmer", minimum=1)


def compute_voice_quality(
    samples: Floats, rate: int, settings: VoiceQualitySettings, spans: Floats | None = None
) -> Floats:
    """[frames, 3]: local jitter and local shimmer in percent, and HNR in dB.

    A frame is all 0 if it is unvoiced, or has no three regular pulses in a row near it.
    """
    from twosec.features.voice_quality.matching import OVERSAMPLING, periodicities, pulse_amplitudes

    analysis_rate = settings.rate_for(rate)
    samples, rate = resample(np.asarray(samples, np.float32), rate, analysis_rate), analysis_rate
    seconds = (frame_starts(len(samples), rate, settings, spans) + settings.length_at(rate) // 2) / rate
    features = np.zeros((len(seconds), len(COLUMNS)), np.float32)
    fine_rate = OVERSAMPLING * rate
    signal = resample(samples - samples.mean(), rate, fine_rate)
    track = _undo_halving(signal, fine_rate, track_pitch(samples, rate, settings))
    if len(pulses := _find_pulses(signal, fine_rate, track)) < 3:
        return features

    # Each inner pulse has a period on either side, and is regular if they are alike and fit the pitch range.
    periods = np.diff(pulses)
    local_periods = (periods[:-1] + periods[1:]) / 2
    regular = _within(periods, settings.max_period_factor)
    regular &= local_periods < settings.max_period_factor * fine_rate / settings.min_f0
    if spans is not None:
        regular &= _inside(pulses[:-2] / fine_rate, pulses[2:] / fine_rate, spans)
    inner, local_periods = pulses[1:-1][regular], local_periods[regular]
    amplitudes = pulse_amplitudes(signal, inner, local_periods)
    steady = (np.diff(np.flatnonzero(regular)) == 1) & _within(amplitudes, settings.max_amplitude_factor)

    f0, centres = track.at(seconds).f0, seconds * fine_rate
    reach = np.maximum(settings.perturbation_window / 2000, 1 / np.maximum(f0, settings.min_f0)) * fine_rate
    windows = np.array([centres - reach, centres + reach])
    jitter = _percentage(np.abs(np.diff(periods))[regular], local_periods, inner, windows)
    pair_places, pair_amplitudes = ((values[:-1] + values[1:])[steady] / 2 for values in (inner, amplitudes))
    shimmer = _percentage(np.abs(np.diff(amplitudes))[steady], pair_amplitudes, pair_places, windows)

    measured = (f0 > 0) & ~np.isnan(jitter + shimmer)
    window = round(settings.hnr_window / 1000 * fine_rate)
    harmonic = periodicities(signal, centres[measured].astype(np.int64), fine_rate / f0[measured], window)
    least = 10 ** (-_HIGHEST_HNR_DB / 10)
    hnr = 10 * np.log10(np.maximum(harmonic, 0.1) / np.maximum(1 - harmonic, least))
    features[measured] = np.column_stack([jitter[measured], shimmer[measured], hnr])
    return features


def _stretches(track: PitchTrack) -> Ints:
    """[n, 2]: the first frame of each voiced stretch, and the frame after its last."""
    return np.flatnonzero(np.diff(track.voiced, prepend=False, append=False)).reshape(-1, 2)


def _undo_halving(signal: Floats, rate: int, track: PitchTrack) -> PitchTrack:
    """In a rough voice the tracker may take two cycles for one, which would hide their difference.

    A frame an octave below its stretch is put back if its waveform repeats better at half the period. If it
    doesn't, the cycles alternate, and the longer period is the true one.
    """
    from twosec.features.voice_quality.matching import periodicities

    f0, usual = track.f0.copy(), np.zeros_like(track.f0)
    for first, end in _stretches(track):
        usual[first:end] = np.quantile(f0[first:end], 0.75)
    low = np.flatnonzero(np.abs(2 * f0 - usual) < 0.15 * usual)
    whole, half = (periodicities(signal, low * rate // FRAME_RATE, rate / f0[low] / n, 0) for n in (1, 2))
    f0[low[half > whole]] *= 2
    return PitchTrack(f0, track.periodicity)


def _find_pulses(signal: Floats, rate: int, track: PitchTrack) -> Floats:
    """A place in each cycle. Each voiced stretch is followed outwards from a peak at its middle."""
    from twosec.features.voice_quality.matching import follow_pulses

    hop = rate / FRAME_RATE
    stretches = _stretches(track)
    borders = [-np.inf, *((stretches[:-1, 1] + stretches[1:, 0] - 1) / 2), np.inf]
    pulses: list[Floats] = [np.zeros(0)]
    for number, (first, end) in enumerate(stretches):
        periods = rate / track.f0[first:end].astype(np.float64)
        low = hop * max(first - 0.5 - _OVERRUN_FRAMES, borders[number], 0)
        high = min(hop * min(end - 0.5 + _OVERRUN_FRAMES, borders[number + 1]), len(signal))
        middle, reach = hop * (first + end - 1) / 2, periods[len(periods) // 2] / 2
        start = int(max(middle - reach, low))
        peak = float(start + np.abs(signal[start : int(min(middle + reach, high))]).argmax())
        earlier, later = (
            follow_pulses(signal, peak, float(limit), periods, first * hop, hop) for limit in (low, high)
        )
        pulses += [earlier[:0:-1], later]
    return np.concatenate(pulses)


def _inside(starts: Floats, ends: Floats, spans: Floats) -> Bools:
    """Whether each stretch lies within one of the spans, which are in order."""
    spans = np.reshape(spans, (-1, 2))
    latest = np.searchsorted(spans[:, 0], starts, "right") - 1
    return np.asarray((latest >= 0) & (ends <= spans[latest, 1]))


def _within(values: Floats, factor: float) -> Bools:
    """[values - 1]: whether neighbours differ by less than the factor."""
    return np.asarray(np.maximum(values[:-1], values[1:]) < factor * np.minimum(values[:-1], values[1:]))


def _percentage(changes: Floats, sizes: Floats, places: Floats, windows: Floats) -> Floats:
    """[frames]: the mean change over the mean size, among the places in each of `windows` [2, frames]."""
    first, end = np.searchsorted(places, windows)
    change, size = (np.concatenate([[0], values.cumsum()]) for values in (changes, sizes))
    return np.asarray(
        100 * (change[end] - change[first]) / np.where(end > first, size[end] - size[first], np.nan)
    )
