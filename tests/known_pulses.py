"""Synthetic vowels whose glottal flow is known, as outside truth. bench/glottal.py uses them too."""

import numpy as np

from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.features.glottal import compute_glottal
from twosec.features.joining import is_measured

RATE = 16000


def vowels(group, count, seed=1):
    rng = np.random.default_rng(seed)
    for number in range(count):
        voice, phone = draw_voice(group, rng), ("aa", "eh", "iy", "ao", "uw")[number % 5]
        yield voice, speak(voice, [(phone, 0.2)], RATE, rng, intonation=0.02)


def true_flow(voice):
    """One period of Rosenberg's pulse with the voice's gentle closure, below 3.7 kHz."""
    phase, rise = np.arange(1024) / 1024 / voice.open_quotient, voice.opening_share
    opening, closing = (1 - np.cos(np.pi * phase / rise)) / 2, np.cos(np.pi / 2 * (phase - rise) / (1 - rise))
    spectrum = np.fft.rfft(np.select([phase < rise, phase < 1], [opening, closing]))
    hertz = voice.pitch * np.arange(len(spectrum))
    return np.fft.irfft(spectrum * (hertz < 3700) / (1 + 1j * hertz / voice.closure_hertz))


def true_measures(flow):
    harmonics = np.abs(np.fft.rfft(flow))[1:]
    naq = np.ptp(flow) / -np.diff(flow).min() / len(flow)
    qoq = np.mean(flow > (flow.max() + flow.min()) / 2)
    return naq, qoq, *(20 * np.log10([harmonics[0] / harmonics[1], harmonics[1:].sum() / harmonics[0]]))


def typical(rows):
    return np.median(rows[is_measured(rows)], axis=0)


def found_and_true(voiced, settings):
    """[2, vowels, measures]"""
    pairs = [
        (typical(compute_glottal(samples, RATE, settings)), true_measures(true_flow(voice)))
        for voice, samples in voiced
    ]
    return np.swapaxes(pairs, 0, 1)
