"""How good a recording is: net speech, signal-to-noise ratio, bandwidth and clipping. Gain changes none."""

from dataclasses import dataclass, replace

import numpy as np

from twosec.arrays import Floats, Ints
from twosec.features.framing import frame_starts
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.features.spectral.spectrum import SpectrumSettings, power_spectra
from twosec.features.vad.spans import drop_short, find_runs

BAND_HZ = 250
MAX_SNR_DB = 90.0

_FRAMES = SpectrumSettings(
    sample_frequency=0,
    frame_length=32,
    frame_shift=16,
    window_type="blackman",
    preemphasis_coefficient=0,
    round_to_power_of_two=False,
)
_BINS_PER_BAND = 8
_LEAST_FRAMES = 10
_QUIET_SHARE = 0.15

# A band holds speech if its peaks stand above its own floor, and are not far below the telephone band's.
_PEAK_PERCENTILE, _FLOOR_PERCENTILE = 96, 20
_ABOVE_FLOOR_DB = 8.0
_BELOW_VOICE_DB = 30.0
_VOICE_BANDS = slice(1000 // BAND_HZ, 3250 // BAND_HZ)

_TELEPHONE_NYQUIST = 4000
_MIRROR_BINS = 64
_MIRROR_FRAMES = 200
_MIRROR_CORRELATION = 0.5


@dataclass(frozen=True)
class Quality:
    seconds: float
    speech_seconds: float
    snr_db: float
    """Speech, without its pauses, over the noise in the quietest stretches; within 90 dB of 0."""
    bandwidth_hz: float
    """The highest frequency at which speech stands above the noise, whatever the sample rate."""
    clipped: float
    """The share of the samples that lie in flat tops."""


def measure_quality(samples: Floats, rate: int) -> Quality:
    seconds = len(samples) / rate
    if 1000 * seconds < _LEAST_FRAMES * _FRAMES.frame_length or samples.min() == samples.max():
        return Quality(seconds, 0.0, -MAX_SNR_DB, 0.0, 0.0)
    clipped, samples = _clipped_share(samples), samples / np.abs(samples).max()
    spans = find_spans(samples, rate, SegmentSettings())
    starts = frame_starts(len(samples), rate, _FRAMES)
    bands = np.vstack([_band_sums(block.power) for block in power_spectra(samples, starts, rate, _FRAMES)])
    power = bands.sum(axis=1)
    # Digital silence says nothing of the noise.
    live = power > 1e-10 * power.max()
    is_speech = np.searchsorted(spans.ravel(), starts / rate + _FRAMES.frame_length / 2000) % 2 == 1
    if not (live & is_speech).any():
        return Quality(seconds, 0.0, -MAX_SNR_DB, 0.0, clipped)
    bandwidth = min(_highest_speech_hz(bands[live]), rate / 2)
    if bandwidth > _TELEPHONE_NYQUIST and _is_mirrored(samples, rate, starts[live & is_speech]):
        bandwidth = _TELEPHONE_NYQUIST
    snr = _snr_db(power[live & is_speech], power[live])
    return Quality(seconds, float(np.diff(spans).sum()), snr, float(bandwidth), clipped)


def _band_sums(power: Floats) -> Floats:
    count = power.shape[1] // _BINS_PER_BAND
    bins = power[:, : count * _BINS_PER_BAND].reshape(len(power), count, -1)
    return np.asarray(np.einsum("tbk->tb", bins))


def _snr_db(speech: Floats, every: Floats) -> float:
    # Steady noise flickers from frame to frame, so its quietest single frames would flatter the ratio.
    smooth = np.sort(np.convolve(every, np.full(5, 1 / 5), "valid"))
    noise = smooth[: max(int(_QUIET_SHARE * len(smooth)), 1)].mean()
    ratio = max(speech.mean() / noise - 1, 10 ** (-MAX_SNR_DB / 10))
    return min(float(10 * np.log10(ratio)), MAX_SNR_DB)


def _highest_speech_hz(bands: Floats) -> float:
    places = np.array([_PEAK_PERCENTILE, _FLOOR_PERCENTILE]) * len(bands) // 100
    peaks, floors = 10 * np.log10(np.sort(bands, axis=0)[places] + 1e-20)
    voice = np.sort(peaks[_VOICE_BANDS])
    holds_speech = (peaks > floors + _ABOVE_FLOOR_DB) & (peaks > voice[len(voice) // 2] - _BELOW_VOICE_DB)
    runs = find_runs(drop_short(holds_speech, 2))
    return float(BAND_HZ * runs[-1, 1]) if len(runs) else 0.0


def _is_mirrored(samples: Floats, rate: int, starts: Ints) -> bool:
    """Crude upsampling of a call fills the band above 4 kHz with a mirror image of the band below."""
    # These frames put a bin on 4 kHz itself, at every usual rate.
    frames = replace(_FRAMES, frame_length=40)
    middle = round(_TELEPHONE_NYQUIST * frames.length_at(rate) / rate)
    some = starts[:: -(-len(starts) // _MIRROR_FRAMES)]
    logs = np.vstack([np.log(block.power + 1e-20) for block in power_spectra(samples, some, rate, frames)])
    reach = min(_MIRROR_BINS, logs.shape[1] - middle - 1)
    below = np.diff(logs[:, middle - reach : middle][:, ::-1])
    above = np.diff(logs[:, middle + 1 : middle + 1 + reach])
    return bool(np.vdot(below, above) > _MIRROR_CORRELATION * np.linalg.norm(below) * np.linalg.norm(above))


def _clipped_share(samples: Floats) -> float:
    """A flat top is two samples or more at the recording's own extreme, so a later gain can't hide it."""
    margin = 1e-4 * (samples.max() - samples.min())
    extreme = (samples >= samples.max() - margin) | (samples <= samples.min() + margin)
    return float(drop_short(extreme, 2).mean())
