import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sounds import RATE, noise, said

from twosec.features.vad.quality import measure_quality


def with_pauses(seconds=1.0):
    pause = np.zeros(round(seconds * RATE), "f")
    return np.concatenate([pause, said(0)[0], pause])


@pytest.mark.parametrize("snr", [10, 20, 35])
@pytest.mark.parametrize("digital_silence", [0, 5])
def test_snr_is_that_of_the_mix(snr, digital_silence):
    clean = with_pauses()
    speech_power = np.sum(clean**2) / (measure_quality(clean, RATE).speech_seconds * RATE)
    mixed = clean + noise(5)[0][: len(clean)] * 10 * np.sqrt(speech_power / 10 ** (snr / 10))
    padded = np.pad(mixed.astype("f"), (0, digital_silence * RATE))
    assert measure_quality(padded, RATE).snr_db == pytest.approx(snr, abs=2)


def test_net_speech_leaves_out_the_pauses():
    short, long = (measure_quality(with_pauses(seconds), RATE) for seconds in (0.5, 3))
    assert long.seconds == pytest.approx(short.seconds + 5)
    assert 2 < long.speech_seconds == pytest.approx(short.speech_seconds, abs=0.05)


def test_clipping_is_counted_after_a_later_gain():
    samples = said(0)[0]
    limit = np.quantile(np.abs(samples), 0.9)
    assert measure_quality(0.1 * samples.clip(-limit, limit), RATE).clipped == pytest.approx(0.1, abs=0.02)
    assert measure_quality(samples, RATE).clipped < 1e-3


@given(arrays("f", st.integers(1, 9000), elements=st.floats(-1, 1, width=32, allow_subnormal=False)))
def test_any_samples_give_finite_measures(samples):
    quality = measure_quality(samples, 8000)
    assert np.isfinite(list(vars(quality).values())).all()
    assert 0 <= quality.speech_seconds <= quality.seconds + 1e-9
