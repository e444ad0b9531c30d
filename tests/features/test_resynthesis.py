import numpy as np
import pytest
from scipy.signal import lfilter, welch
from sounds import RATE, note, said

from twosec.features.augment.conditions import draw_harsh_condition
from twosec.features.augment.resynthesis import NoiseSuppressor, StarvedCodec, Vocoder
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.seeds import rng_for

FORMANT_HZ = 1200


def vowel(f0):
    """A second of pulses through one resonance."""
    pulses = np.diff(np.floor(np.arange(RATE + 1) * f0 / RATE))
    pole = 0.97 * np.exp(2j * np.pi * FORMANT_HZ / RATE)
    return lfilter([0.05], np.poly([pole, pole.conjugate(), 0.9]).real, pulses - pulses.mean()).astype("f")


def pitches(samples):
    return track_pitch(samples, RATE, PitchSettings()).f0


def level_db(samples):
    return 20 * np.log10(samples.std())


@pytest.mark.parametrize(("monotone_hz", "expected"), [(0, 160), (100, 100)])
def test_a_vocoder_keeps_the_formant_and_the_level_and_sets_the_pitch(monotone_hz, expected):
    rebuilt = Vocoder(10, 2, 0, monotone_hz=monotone_hz).apply(original := vowel(160), RATE, rng_for(0))
    hertz, power = welch(rebuilt, RATE, nperseg=128)
    assert hertz[power.argmax()] == pytest.approx(FORMANT_HZ, abs=130)
    assert level_db(rebuilt) == pytest.approx(level_db(original), abs=1.5)
    assert np.median(pitches(rebuilt)) == pytest.approx(expected, rel=0.02)


def test_a_whisper_has_no_pitch():
    whispered = Vocoder(16, 1, breathiness=1).apply(vowel(160), RATE, rng_for(0))
    assert np.mean(pitches(whispered) > 0) < 0.2 < 0.9 < np.mean(pitches(vowel(160)) > 0)


def test_with_all_of_the_speakers_own_source_the_samples_come_back():
    samples = said(0)[0]
    assert Vocoder(10, 1, 0, kept_source=1).apply(samples, RATE, rng_for(0)) == pytest.approx(
        samples, abs=1e-5
    )


def test_a_codec_that_keeps_fewer_bins_strays_further():
    samples = said(1)[0]
    errors = [
        StarvedCodec(0.032, kept).apply(samples, RATE, rng_for(0)) - samples for kept in (0.9, 0.25, 0.03)
    ]
    fine, rough, starved = map(level_db, errors)
    assert fine + 6 < rough < starved - 6 and starved < level_db(samples)


def test_a_suppressor_lowers_the_pauses_and_spares_what_is_loud():
    noisy = np.random.default_rng(0).normal(0, 0.005, 2 * RATE).astype("f")
    noisy[RATE:] += note(200, 1)
    cleaned = NoiseSuppressor(0.032, -20, -30).apply(noisy, RATE, rng_for(0))
    pause, loud = slice(1000, RATE - 1000), slice(RATE + 1000, -1000)
    assert level_db(cleaned[pause]) - level_db(noisy[pause]) == pytest.approx(-30, abs=1)
    assert level_db(cleaned[loud]) == pytest.approx(level_db(noisy[loud]), abs=0.5)


@pytest.mark.parametrize(("rate", "call_share"), [(8000, 0.7), (16000, 0), (22050, 0.5)])
def test_every_harsh_draw_gives_finite_samples_even_from_digital_silence(rate, call_share):
    samples = np.pad(said(0)[0][RATE // 2 :][: rate // 2 + 13], (rate // 4, 0)).astype("f")
    for number in range(30):
        condition = draw_harsh_condition(rate, call_share, rng := rng_for(number))
        copy = condition.apply(samples, rng)
        assert (
            len(copy) == pytest.approx(len(samples) / condition.speed, rel=0.01) and copy.dtype == np.float32
        )
        assert np.isfinite(copy).all() and copy.std() > 0
        assert call_share or not condition.codec, "a wideband system's copies keep their band"
