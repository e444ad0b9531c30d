"""Whether two channels are two recordings, or one sound that two microphones picked up.

One sound reaches both through fixed paths. So the channels are coherent, whatever the delay, gain or
polarity between them, and the difference between their levels stays put. Two people with a microphone each
may be as coherent, if each microphone also hears the other person, but then the difference swings as they
take turns.
"""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twosec.arrays import Bools, Complexes, Floats, blocks

# Channels that correlate like this are one signal, but for panning, dither or a codec's noise.
SAME_SIGNAL = 0.99
LEAST_COHERENCE = 0.3

# A frame holds a separate sound if it is this far above what the other channel and the noise explain.
SEPARATE_DB = 10.0
ABOVE_NOISE_DB = 5.0
GREATEST_SEPARATE_SHARE = 0.02
GREATEST_SEPARATE_SECONDS = 2.0

_FRAME_SECONDS = 0.064
_BAND_HZ = (200, 3400)
_LEAST_FRAMES = 8
_ACTIVE_DB = 25.0
# Coherence is measured this many frames at a time, as a hand-held phone moves.
_COHERENCE_FRAMES = 128


def distinct_channels(stretches: Iterable[Floats], rate: int) -> list[int]:
    return ChannelComparison(stretches, rate).distinct()


class ChannelComparison:
    """Of some stretches of a recording, each [samples, channels]."""

    def __init__(self, stretches: Iterable[Floats], rate: int) -> None:
        products, levels, coherent = [], [], []
        for samples in stretches:
            centred = np.ascontiguousarray(samples.T)
            centred = centred - centred.mean(axis=1, keepdims=True, dtype=np.float64).astype(centred.dtype)
            products.append(np.asarray(centred @ centred.T, np.float64))
            if not _are_copies(products[-1]).all():
                for spectra in _spectra(centred, rate):
                    levels.append(np.square(np.abs(spectra), dtype=np.float64).sum(axis=0))
                    coherent.append(_coherent_power(spectra))
        self.products: Floats = np.sum(products, axis=0)
        self.powers: Floats = np.hstack([np.empty((len(self.products), 0)), *levels])
        """[channels, frames], in the telephone band."""
        self._coherent_power = np.sum(coherent, axis=0)

    @property
    def energy(self) -> Floats:
        return self.products.diagonal()

    def distinct(self) -> list[int]:
        """One channel for each different sound, in rising order.

        Of channels with one sound it is the first, unless another is over 6 dB louder and no mere copy.
        """
        kept: list[int] = []
        for channel, energy in enumerate(self.energy):
            twin = next((other for other in kept if self.is_one_sound(other, channel)), None)
            if twin is None:
                kept.append(channel)
            elif energy > 4 * self.energy[twin] and not _are_copies(self.products)[twin, channel]:
                kept[kept.index(twin)] = channel
        return sorted(kept)

    def is_one_sound(self, a: int, b: int) -> bool:
        """A silent channel is the same only as another silent one."""
        if _are_copies(self.products)[a, b]:
            return True
        if self.coherence(a, b) < LEAST_COHERENCE:
            return False
        return not self.has_separate_sound(a, b) and not self.has_separate_sound(b, a)

    def coherence(self, a: int, b: int) -> float:
        """The share of one channel's power that a filter predicts from the other, the lesser way round."""
        power = self.powers[[a, b]].sum(axis=1)
        return float((self._coherent_power[[a, b], [b, a]] / power).min()) if power.all() else 0.0

    def has_separate_sound(self, channel: int, other: int) -> bool:
        """Whether `channel` is at times much louder than its usual ratio to `other` would make it."""
        power, others = self.powers[channel], self.powers[other]
        loud_there = is_active(others)
        usual_ratio = np.median(power[loud_there] / others[loud_there])
        # Delay and reverberation let a sound outlast the other channel's by a frame or two.
        nearby = sliding_window_view(np.pad(others, 2, "edge"), 5).max(axis=1)
        explained = 10 ** (SEPARATE_DB / 10) * usual_ratio * nearby + 10 ** (
            ABOVE_NOISE_DB / 10
        ) * np.quantile(power, 0.1)
        active = is_active(power)
        count = np.count_nonzero(active & (power > explained))
        return bool(
            count
            > min(GREATEST_SEPARATE_SHARE * active.sum(), GREATEST_SEPARATE_SECONDS / (_FRAME_SECONDS / 2))
        )


def _are_copies(products: Floats) -> Bools:
    energy = products.diagonal()
    alike = np.abs(products) >= SAME_SIGNAL * np.sqrt(np.outer(energy, energy))
    return np.asarray(alike & np.equal.outer(energy > 0, energy > 0))


def _spectra(signals: Floats, rate: int) -> Iterable[Complexes]:
    """Blocks of [bins, channels, frames] of half-overlapping frames of [channels, samples]."""
    length = 2 * round(_FRAME_SECONDS * rate / 2)
    if signals.shape[1] < length * (_LEAST_FRAMES + 1) // 2:  # so few frames are coherent by chance
        return
    frames = sliding_window_view(signals, length, axis=1)[:, :: length // 2]
    window, band = (
        np.hanning(length).astype(np.float32),
        slice(*(round(hz * length / rate) for hz in _BAND_HZ)),
    )
    count = frames.shape[1]
    for rows in blocks(count, -(-count // max(count // _COHERENCE_FRAMES, 1))):
        yield np.fft.rfft(frames[:, rows] * window, norm="forward")[:, :, band].transpose(2, 0, 1)


def _coherent_power(spectra: Complexes) -> Floats:
    """[a, b]: the power of channel a that is coherent with channel b."""
    cross = np.abs(spectra @ spectra.conj().mT).astype(np.float64)
    return np.asarray(
        (cross**2 / np.maximum(cross.diagonal(axis1=1, axis2=2), 1e-30)[:, None, :]).sum(axis=0)
    )


def is_active(power: Floats) -> Bools:
    """Near the level of the loud frames, which one click does not set."""
    loud = np.sort(power)[-1 - min(len(power) // 50, 10)] or power.max()
    return np.asarray(power > loud * 10 ** (-_ACTIVE_DB / 10))
