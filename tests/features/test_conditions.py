import numpy as np
import pytest
from scipy.signal import welch

from twosec.features.augment.channels import below_4_khz, compand
from twosec.features.augment.conditions import Condition, draw_condition, enrolment_condition
from twosec.seeds import rng_for


def bursts(rate, seed=0):
    """Two seconds of white noise that is loud and 20 dB fainter by turns."""
    levels = np.repeat(np.tile([0.1, 0.01], 4), rate // 4)
    return (levels * np.random.default_rng(seed).standard_normal(len(levels))).astype(np.float32)


def upper_band_db(samples, rate=16000):
    hertz, power = welch(samples, rate, "blackmanharris", 512)
    return 10 * np.log10(power[hertz > 4500].mean() / power[(hertz > 500) & (hertz < 3000)].mean())


@pytest.mark.parametrize("rate", [8000, 16000, 22050])
def test_every_draw_keeps_the_length_and_gives_finite_samples(rate):
    samples = bursts(rate)[: rate + 13]
    for number in range(25):
        rng = rng_for(number)
        copy = draw_condition(rate, rate // 2, 0.5, [bursts(rate, 1)], rng).apply(samples, rng)
        assert copy.shape == samples.shape and copy.dtype == np.float32
        assert np.isfinite(copy).all() and copy.std() > 0


def test_the_share_of_calls_is_the_one_asked_for():
    def calls(share):
        drawn = (draw_condition(16000, 800, share, [], rng_for(number)) for number in range(200))
        return np.mean([bool(each.codec and each.codec.rate == 8000) for each in drawn])

    assert (calls(0), calls(0.45), calls(1)) == (0, pytest.approx(0.45, abs=0.1), 1)


def test_speakers_share_a_conditions_noise_level_but_not_its_samples():
    speech = bursts(16000)
    condition = Condition(16000, noise=np.random.default_rng(1).standard_normal(160000, np.float32), snr_db=7)
    first, second = (condition.apply(speech, rng_for(name)) - speech for name in "ab")
    assert 20 * np.log10(speech.std() / np.array([first.std(), second.std()])) == pytest.approx(7, abs=0.01)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.05


@pytest.mark.parametrize(("strength", "range_db"), [(0.5, 10), (-0.5, 30)])
def test_companding_scales_the_range_in_decibels(strength, range_db):
    settled = compand(bursts(16000).reshape(8, -1).repeat(4, axis=0).ravel(), 16000, strength)
    loud, faint = settled.reshape(8, -1)[:2, 8000:]
    assert 20 * np.log10(loud.std() / faint.std()) == pytest.approx(range_db, abs=0.5)


def test_enrolment_copies_and_band_limiting_leave_nothing_above_4_khz():
    speech = bursts(16000)
    copies = [enrolment_condition(n, 16000, 16000, rng_for(n)).apply(speech, rng_for(n)) for n in range(2)]
    assert max(map(upper_band_db, [*copies, below_4_khz(speech, 16000)])) < -85 < -3 < upper_band_db(speech)
