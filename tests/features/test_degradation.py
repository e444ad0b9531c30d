import numpy as np
import pytest
from scipy import signal, stats

from twosec.errors import UnusableAudio, UserError
from twosec.features.augment import channels, noise
from twosec.features.augment.degradation import NOISES, DegradationSettings, degrade
from twosec.features.augment.impulsiveness import estimate_alpha
from twosec.features.augment.mixing import active_power, median_power, mix_at_snr

RATE = 8000


def tone(hertz, seconds=1.0, rate=RATE, size=0.1):
    return (size * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype("f")


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def snr_of(mixture, speech):
    return decibels(speech) - decibels(mixture - speech)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", NOISES)
def test_snr_is_exact_for_every_noise_and_length(kind, rng):
    others = [rng.standard_normal(size).astype("f") for size in (300, 20000)]
    for length in (7, 801, 16000):
        speech, snr = tone(310, length / RATE, size=0.001), rng.uniform(-10, 40)
        settings = DegradationSettings(noise=(kind,), snr=(snr,))
        mixture = degrade(speech, RATE, settings, rng, others, others)
        assert mixture.dtype == np.float32
        assert snr_of(mixture, speech) == pytest.approx(snr, abs=0.001)


def test_a_loud_mixture_is_turned_down_and_keeps_its_snr():
    settings = DegradationSettings(noise=("stable",), alpha=(1.1,), snr=(0.0,))
    loud, quiet = (
        degrade(tone(200, size=size), RATE, settings, np.random.default_rng(1)) for size in (0.95, 0.001)
    )
    assert np.abs(loud).max() < 1
    np.testing.assert_allclose(loud / np.abs(loud).max(), quiet / np.abs(quiet).max(), atol=1e-5)


def test_active_level_ignores_pauses(rng):
    speech = np.r_[tone(400), np.zeros(3 * RATE, "f")]
    assert active_power(speech, RATE) == pytest.approx(0.1**2 / 2, rel=1e-4)
    mixture = mix_at_snr(speech, noise.white_noise(len(speech), rng), RATE, 10, "active")
    assert snr_of(mixture, speech) == pytest.approx(10 - 10 * np.log10(4), abs=0.001)


def test_median_level_is_the_variance_at_alpha_2_and_finite_for_cauchy(rng):
    assert median_power(noise.stable_noise(200_000, 2.0, rng)) == pytest.approx(2, rel=0.02)
    cauchy = (stats.cauchy.ppf(0.75) / stats.norm.ppf(0.75)) ** 2
    assert median_power(noise.stable_noise(200_000, 1.0, rng)) == pytest.approx(cauchy, rel=0.02)


def test_silence_in_a_noise_file_still_gives_the_snr(rng):
    recording = np.r_[np.zeros(20 * RATE), rng.standard_normal(100), np.zeros(20 * RATE)].astype("f")
    speech = tone(300, size=0.001)
    mixture = degrade(speech, RATE, DegradationSettings(noise=("recorded",)), rng, recordings=[recording])
    assert snr_of(mixture, speech) == pytest.approx(10, abs=0.001)


def test_silent_speech_has_no_snr(rng):
    with pytest.raises(UnusableAudio, match="digital silence"):
        degrade(np.zeros(800, "f"), RATE, DegradationSettings(noise=("white",)), rng)


@pytest.mark.parametrize("alpha", [0.8, 1.0, 1.47, 1.9])
def test_stable_noise_has_the_characteristic_function_of_its_law(alpha, rng):
    samples = noise.stable_noise(100_000, alpha, rng)
    for t in (0.3, 1.0, 2.0):
        assert np.mean(np.exp(1j * t * samples)) == pytest.approx(np.exp(-(t**alpha)), abs=0.01)


@pytest.mark.parametrize("alpha", np.round(np.arange(0.8, 1.95, 0.1), 1))
def test_alpha_is_recovered_from_scipys_stable_samples(alpha):
    samples = stats.levy_stable.rvs(alpha, 0, size=200_000, random_state=0)
    assert estimate_alpha(samples) == pytest.approx(alpha, abs=0.03)


def test_alpha_matches_reference_values():
    grid = (np.arange(100_000) + 0.5) / 100_000
    assert estimate_alpha(stats.cauchy.ppf(grid)) == pytest.approx(1.008167, abs=1e-3)
    assert estimate_alpha(stats.laplace.ppf(grid)) == pytest.approx(1.446228, abs=1e-3)
    assert estimate_alpha(tone(123)) == 2
    with pytest.raises(UnusableAudio, match="undefined"):
        estimate_alpha(np.r_[np.zeros(3 * RATE), tone(123)])


def test_pink_noise_falls_3_db_an_octave(rng):
    hertz, power = signal.welch(noise.pink_noise(200_000, RATE, rng), RATE, nperseg=512)
    slope = np.polyfit(np.log2(hertz[6:-1]), 10 * np.log10(power[6:-1]), 1)[0]
    assert slope == pytest.approx(-3.01, abs=0.1)


@pytest.mark.parametrize("rate", [8000, 16000])
def test_telephone_band_is_causal_and_3_db_down_at_its_edges(rate):
    impulse = np.zeros(rate, "f")
    impulse[100] = 1
    response = channels.telephone_band(impulse, rate)
    assert not response[:100].any()
    gain_db = 20 * np.log10(np.abs(np.fft.rfft(response))[[300, 1000, 3400, 100]])
    np.testing.assert_allclose(gain_db[:3], [-3.01, 0, -3.01], atol=0.05)
    assert gain_db[3] < -35


@pytest.mark.parametrize("rate", [8000, 22050])
@pytest.mark.parametrize(("codec", "least", "most"), [("gsm", 15, 42), ("alaw", 30, 42), ("ulaw", 30, 42)])
def test_codecs_keep_the_length_and_do_not_wrap_round(codec, least, most, rate):
    loud = tone(313, 0.513, rate, size=1.5)
    decoded = channels.transcode(loud, rate, codec)
    assert len(decoded) == len(loud)
    inner = slice(rate // 10, -rate // 10)
    assert least < snr_of(decoded[inner], channels.limit(loud)[inner]) < most


def test_handsets_are_minimum_phase_with_the_depth_asked_for(rng):
    responses = [channels.handset_response(RATE, 5, rng) for _ in range(300)]
    gains_db = 20 * np.log10(np.abs(np.fft.rfft(responses)))
    assert np.sqrt(np.mean(gains_db**2)) == pytest.approx(5, rel=0.1)
    assert np.abs(np.roots(responses[0])).max() < 1


def test_a_room_has_its_reverberation_time_and_direct_ratio(rng):
    response = channels.room_response(16000, 0.5, 6, rng)
    assert 10 * np.log10(response[0] ** 2 / np.sum(response[1:] ** 2)) == pytest.approx(6, abs=0.01)
    schroeder_db = 10 * np.log10(np.cumsum(response[:0:-1] ** 2)[::-1])
    slope = np.polyfit(np.arange(4000) / 16000, schroeder_db[:4000], 1)[0]
    assert -60 / slope == pytest.approx(0.5, rel=0.05)


def test_speed_moves_pitch_and_length_together(rng):
    faster = degrade(tone(400), RATE, DegradationSettings(speed=(1.25,)), rng)
    assert len(faster) == RATE / 1.25
    assert np.argmax(np.abs(np.fft.rfft(faster, RATE))) == 500


def test_defaults_change_nothing_and_probabilities_hold(rng):
    speech = tone(300, 0.05)
    np.testing.assert_array_equal(degrade(speech, RATE, DegradationSettings(), rng), speech)
    sometimes = DegradationSettings(noise=("white",), noise_probability=0.3)
    changed = [(degrade(speech, RATE, sometimes, rng) != speech).any() for _ in range(500)]
    assert np.mean(changed) == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("snr", [(), (10.0, 5.0), (1.0, 2.0, 3.0)])
def test_a_range_is_one_value_or_low_then_high(snr):
    with pytest.raises(UserError, match="--snr takes one value or low,high"):
        DegradationSettings(snr=snr)
