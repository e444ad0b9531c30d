import numpy as np
import pytest
from sounds import RATE, narrow, noise, said, tune

from twosec.features.framing import resample
from twosec.features.vad.bandwidth import speech_bandwidth
from twosec.io.audio import audio_files, read_audio


@pytest.mark.parametrize("rate", [8000, 11025, 12000])
def test_bandwidth_is_that_of_the_lowest_rate_on_the_way(rate):
    back = resample(resample(*said(1), rate), rate, 44100)
    assert speech_bandwidth(np.round(back * 32768) / 32768, 44100) == pytest.approx(rate / 2, abs=300)


def clipped(samples):
    return (10 * samples / np.abs(samples).max()).clip(-1, 1)


def with_hiss(samples):
    return samples + samples.std() * np.resize(noise()[0], len(samples))


def whine(length):
    seconds = np.arange(length) / RATE
    return np.sin(2 * np.pi * 6000 * seconds) * (np.sin(7 * seconds) > 0)


LATER = {
    "repeated samples": lambda call: np.repeat(call[::2], 2),
    "linear": lambda call: np.interp(np.arange(len(call)) / 2, np.arange(len(call[::2])), call[::2]),
    "clipping": clipped,
    "clipping and hiss": lambda call: with_hiss(clipped(call)),
    "compression": lambda call: np.tanh(call / call.std()),
    "8 bits": lambda call: np.round(call / np.abs(call).max() * 64),
    "float16": lambda call: call.astype("f2"),
    "hiss": with_hiss,
    "whine": lambda call: call + call.std() * whine(len(call)),
    "clicks": lambda call: call + (np.arange(len(call)) % 5000 == 0),
    "jingle": lambda call: np.r_[tune(1)[0] + noise(1)[0] * (np.arange(RATE) % 4000 < 1500), call],
}


@pytest.mark.parametrize("name", LATER)
def test_what_fills_the_band_above_a_call_is_not_bandwidth(name):
    assert speech_bandwidth(*said(1)) > 7000
    call = resample(*narrow(said(1)), RATE)
    assert 3000 < speech_bandwidth(LATER[name](call).astype("f"), RATE) <= 4000


def test_real_calls_stay_narrow_and_real_sentences_wide(corpora):
    calls = [resample(*read_audio(path), RATE) for path in audio_files(corpora / "voices/hyke/enroll")[::4]]
    widths = [speech_bandwidth(later(call).astype("f"), RATE) for call in calls for later in LATER.values()]
    assert max(widths) <= 4000
    sentences = [read_audio(path).samples for path in audio_files(corpora / "timit-sample")[::4]]
    for later in (clipped, with_hiss):
        assert np.mean([speech_bandwidth(later(samples), RATE) >= 5500 for samples in sentences]) >= 0.85
