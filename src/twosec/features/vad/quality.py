"""How good a recording is: net speech, signal-to-noise ratio, bandwidth and clipping. Gain changes none."""

from dataclasses import dataclass

import numpy as np

from twosec.arrays import Floats
from twosec.features.framing import frame_starts
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.features.spectral.spectrum import power_spectra
from twosec.features.vad.bandwidth import FRAMES, LEAST_FRAMES, is_live, speech_bandwidth
from twosec.features.vad.spans import drop_short

MAX_SNR_DB = 90.0

_QUIET_SHARE = 0.15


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
    if 1000 * seconds < LEAST_FRAMES * FRAMES.frame_length or samples.min() == samples.max():
        return Quality(seconds, 0.0, -MAX_SNR_DB, 0.0, 0.0)
    clipped, samples = _clipped_share(samples), samples / np.abs(samples).max()
    spans = find_spans(samples, rate, SegmentSettings())
    starts = frame_starts(len(samples), rate, FRAMES)
    power = np.concatenate(
        [block.power.sum(axis=1) for block in power_spectra(samples, starts, rate, FRAMES)]
    )
    live = is_live(power)
    is_speech = np.searchsorted(spans.ravel(), starts / rate + FRAMES.frame_length / 2000) % 2 == 1
    if not (live & is_speech).any():
        return Quality(seconds, 0.0, -MAX_SNR_DB, 0.0, clipped)
    snr = _snr_db(power[live & is_speech], power[live])
    return Quality(seconds, float(np.diff(spans).sum()), snr, speech_bandwidth(samples, rate), clipped)


def _snr_db(speech: Floats, every: Floats) -> float:
    # Steady noise flickers from frame to frame, so its quietest single frames would flatter the ratio.
    smooth = np.sort(np.convolve(every, np.full(5, 1 / 5), "valid"))
    noise = smooth[: max(int(_QUIET_SHARE * len(smooth)), 1)].mean()
    ratio = max(speech.mean() / noise - 1, 10 ** (-MAX_SNR_DB / 10))
    return min(float(10 * np.log10(ratio)), MAX_SNR_DB)


def _clipped_share(samples: Floats) -> float:
    """A flat top is two samples or more at the recording's own extreme, so a later gain can't hide it."""
    margin = 1e-4 * (samples.max() - samples.min())
    extreme = (samples >= samples.max() - margin) | (samples <= samples.min() + margin)
    return float(drop_short(extreme, 2).mean())
