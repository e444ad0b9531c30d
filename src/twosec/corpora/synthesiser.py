"""A source-filter synthesiser: glottal pulses and noise through a moving vocal tract."""

import numpy as np

from twosec.arrays import Complexes, Floats
from twosec.corpora.phone_sounds import SOUNDS, Script
from twosec.corpora.voices import FORMANTS, Voice
from twosec.features.framing import cut_frames

FRAMES_PER_SECOND = 100
# A frame's window covers two hops; the other three let the resonances ring out.
HOPS_PER_FFT = 5
PULSE_POINTS = 2048
ROOM_NOISE_DB = -55


def speak(
    voice: Voice, script: Script, rate: int, rng: np.random.Generator, intonation: float = 0.08
) -> Floats:
    """The script as float32 samples, each phone in its time. `intonation` is how far the pitch wanders."""
    hop = round(rate / FRAMES_PER_SECOND)
    count = round(sum(seconds for _, seconds in script) * rate)
    frame_times = np.arange(count // hop + 2) * hop / rate
    *formants, noise_peak, voicing, noise = _tracks(voice, script, frame_times, rng)

    times = np.arange(count) / rate
    # The slow curve is intonation, and the quick one jitter.
    pitch = voice.pitch * np.exp(intonation * _wander(times, 0.3, rng) + 0.004 * _wander(times, 0.01, rng))
    glottal = _glottal_source(voice, pitch, rate) + voice.breathiness * rng.standard_normal(count, np.float32)

    delay = np.exp(-2j * np.pi * np.fft.rfftfreq(HOPS_PER_FFT * hop)).astype(np.complex64)
    tract = voicing[:, None] * _upper_formants(voice, delay, rate)
    for frequency in formants:
        tract /= _antiresonance(frequency, voice.damping * (50 + frequency / 30), delay, rate)
    hiss_peak = np.minimum(noise_peak, 0.45 * rate)
    hiss = noise[:, None] * (1 - delay**2) / _antiresonance(hiss_peak, hiss_peak / 3, delay, rate)
    hiss *= (1000 / hiss_peak)[:, None]
    spectra = _spectra(glottal, hop) * tract + _spectra(rng.standard_normal(count, np.float32), hop) * hiss

    samples = _overlap_add(spectra, hop)[hop : hop + count]
    samples *= rng.uniform(0.2, 0.5) / max(np.abs(samples).max(), 1e-9)
    samples += samples.std() * 10 ** (ROOM_NOISE_DB / 20) * rng.standard_normal(count, np.float32)
    return samples


def _tracks(voice: Voice, script: Script, times: Floats, rng: np.random.Generator) -> list[Floats]:
    """Each field of a Sound over time: steady in the middle of a phone, and gliding between phones."""
    sounds = [list(SOUNDS).index(phone) for phone, _ in script]
    targets = np.array(list(SOUNDS.values()))[sounds]
    scales = np.append(voice.formant_scales[:3], voice.formant_scales.mean())
    targets[:, :4] *= scales * voice.accent[sounds] * rng.lognormal(0, 0.03, (len(script), 4))
    targets[:, 4:] *= rng.lognormal(0, 0.2, (len(script), 1))
    lengths = np.array([seconds for _, seconds in script])
    ends = np.cumsum(lengths)

    def track(values: Floats, glide_seconds: float) -> Floats:
        glide = np.minimum(glide_seconds, 0.4 * lengths)
        steady = np.column_stack([ends - lengths + glide, ends - glide])
        return np.asarray(np.interp(times, steady.ravel(), np.repeat(values, 2)), dtype=np.float32)

    return [track(values, 0.03 if field < 4 else 0.006) for field, values in enumerate(targets.T)]


def _wander(times: Floats, step_seconds: float, rng: np.random.Generator) -> Floats:
    knots = rng.standard_normal(int(times[-1] / step_seconds) + 2)
    return np.asarray(np.interp(times / step_seconds, np.arange(len(knots)), knots))


def _glottal_source(voice: Voice, pitch: Floats, rate: int) -> Floats:
    """The derivative of Rosenberg's flow pulse, with only the harmonics that fit under half the rate."""
    phase = np.arange(PULSE_POINTS) / PULSE_POINTS / voice.open_quotient
    rise = voice.opening_share
    opening, closing = np.sin(np.pi / 2 * phase / rise) ** 2, np.cos(np.pi / 2 * (phase - rise) / (1 - rise))
    flow = np.where(phase < rise, opening, np.where(phase < 1, closing, 0))
    orders = np.arange(min(int(rate / 2 / pitch.max()), PULSE_POINTS // 2))
    harmonics = (
        np.fft.rfft(flow)[orders] * 1j * orders / (1 + 1j * orders * voice.pitch / voice.closure_hertz)
    )
    pulse = np.fft.irfft(harmonics, PULSE_POINTS)
    position = np.cumsum(pitch / rate) % 1 * PULSE_POINTS
    return np.asarray(
        np.interp(position, np.arange(PULSE_POINTS + 1), np.append(pulse, pulse[0]) / pulse.std()),
        dtype=np.float32,
    )


def _upper_formants(voice: Voice, delay: Complexes, rate: int) -> Complexes:
    """The response of the formants from the fourth up, which lie where a plain tube's do and stand still."""
    frequencies = ((500 + 1000 * np.arange(FORMANTS)) * voice.formant_scales)[3:]
    frequencies = frequencies[frequencies < rate / 2]
    return np.asarray(
        1 / _antiresonance(frequencies, voice.damping * frequencies / 16, delay, rate).prod(axis=0)
    )


def _antiresonance(frequency: Floats, bandwidth: Floats, delay: Complexes, rate: int) -> Complexes:
    """[resonators, bins]: the inverse response of two-pole resonators with gain 1 at 0 Hz."""
    radius = np.exp(-np.pi * bandwidth / rate)
    taps = np.column_stack(
        [np.ones_like(radius), -2 * radius * np.cos(2 * np.pi * frequency / rate), radius**2]
    )
    taps /= taps.sum(axis=1, keepdims=True)
    return np.asarray(taps.astype(np.complex64) @ np.array([delay**0, delay, delay**2]))


def _spectra(samples: Floats, hop: int) -> Complexes:
    from scipy.fft import rfft

    frames = cut_frames(samples, hop * np.arange(-1, len(samples) // hop + 1), 2 * hop)
    hann = np.sin(np.pi / (2 * hop) * np.arange(2 * hop, dtype=np.float32)) ** 2
    return np.asarray(rfft(frames * hann, HOPS_PER_FFT * hop))


def _overlap_add(spectra: Complexes, hop: int) -> Floats:
    from scipy.fft import irfft

    pieces = irfft(spectra, HOPS_PER_FFT * hop).reshape(len(spectra), HOPS_PER_FFT, hop)
    samples = np.zeros((len(spectra) + HOPS_PER_FFT, hop), np.float32)
    for offset in range(HOPS_PER_FFT):
        samples[offset : offset + len(spectra)] += pieces[:, offset]
    return samples.ravel()
