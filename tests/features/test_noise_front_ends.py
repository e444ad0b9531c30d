import numpy as np
import pytest
from waveforms import RATE, hiss, vowel

from twosec.errors import UserError
from twosec.features.augment.mixing import mix_at_snr
from twosec.features.augment.noise import stable_noise
from twosec.features.impulses import suppress_impulses
from twosec.features.pitch.harmonic_comb import comb_pitch
from twosec.features.spectral.cepstra import compute_cepstra
from twosec.features.spectral.denoising import DenoisedSettings, compute_denoised_cepstra, subtract_noise
from twosec.features.spectral.spectrum import SpectrumSettings
from twosec.system.front_ends.base import Speech
from twosec.system.front_ends.voiced import Voiced

FRAMES = {"frame_length": 40.0, "frame_shift": 20.0, "preemphasis_coefficient": 0.0, "window_type": "hamming"}
VOWEL_FRAMES = slice(3, 20)


def vowel_then_pause(f0):
    return np.r_[vowel(f0, seconds=0.5), hiss(0.7, 1e-5)]


def in_noise(samples, snr):
    return mix_at_snr(samples, hiss(len(samples) / RATE, 1, seed=1), RATE, snr)


def test_subtraction_removes_a_steady_floor_and_stays_positive():
    floor, speech = np.array([1.0, 2.0]), np.array([30.0, 5.0])
    cleaned = subtract_noise(np.r_[np.tile(floor, (10, 1)), np.tile(floor + speech, (10, 1))], 1.0)
    np.testing.assert_allclose(cleaned[-1], speech)
    np.testing.assert_allclose(cleaned[0], 0.05 * floor)


def test_noise_moves_denoised_cepstra_far_less_than_plain_ones():
    settings, clean = DenoisedSettings(**FRAMES), vowel_then_pause(130)
    denoised, plain = (
        np.abs(compute(clean, RATE, settings) - compute(in_noise(clean, 10), RATE, settings))[
            VOWEL_FRAMES
        ].mean()
        for compute in (compute_denoised_cepstra, compute_cepstra)
    )
    assert denoised < plain / 2


def test_denoised_cepstra_ignore_gain_and_survive_digital_silence():
    settings, samples = DenoisedSettings(delta_order=1), np.r_[in_noise(vowel(200), 20), np.zeros(4000, "f")]
    features = compute_denoised_cepstra(samples, RATE, settings)
    assert features.dtype == np.float32
    np.testing.assert_allclose(compute_denoised_cepstra(4 * samples, RATE, settings), features, atol=1e-3)
    with pytest.raises(UserError, match="mel or linear"):
        DenoisedSettings(envelope="lpc")


@pytest.mark.parametrize("f0", [85, 120, 190, 310])
def test_the_comb_finds_the_pitch_at_0_db(f0):
    log_pitch, strength = comb_pitch(in_noise(vowel_then_pause(f0), 0), RATE, SpectrumSettings(**FRAMES))
    np.testing.assert_allclose(np.exp(log_pitch[VOWEL_FRAMES]), f0, rtol=0.03)
    assert strength[VOWEL_FRAMES].min() > strength[30:].max()


def test_the_voiced_front_end_keeps_the_vowel_and_never_nothing():
    frames = Voiced(**FRAMES, num_ceps=6, keep=0.3).compute(Speech(in_noise(vowel_then_pause(150), 4), RATE))
    assert frames.shape == (18, 9)
    np.testing.assert_allclose(np.exp(frames[:, 6]), 150, rtol=0.03)
    assert len(Voiced(**FRAMES, keep=0.01).compute(Speech(hiss(0.04, 0.1), RATE))) == 1


def test_cauchy_noise_is_brought_back_near_its_median_level():
    speech = vowel(120, seconds=1.0)
    noise = stable_noise(len(speech), 1.0, np.random.default_rng(0))
    mixture = mix_at_snr(speech, noise, RATE, 10, noise_level="median")
    before, after = (
        np.sum(speech**2) / np.sum((signal - speech) ** 2) for signal in (mixture, suppress_impulses(mixture))
    )
    assert before < 0.1
    assert after > 3


def test_speech_and_gaussian_noise_are_not_taken_for_clicks():
    for samples in (vowel_then_pause(90), in_noise(vowel(200), 0), np.r_[vowel(120), np.zeros(999, "f")]):
        np.testing.assert_array_equal(suppress_impulses(samples), samples)
