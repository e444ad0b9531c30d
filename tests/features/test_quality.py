import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sounds import RATE, noise, note, said, tune

from twosec.features.augment.channels import telephone_band, transcode
from twosec.features.vad.quality import measure_quality
from twosec.features.vad.screening import kind_of_sound
from twosec.io.audio import audio_files, read_audio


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
    assert kind_of_sound(np.resize(samples, 4000), 8000) in ("speech", "silence", "noise", "music")


@pytest.mark.parametrize("speaker", range(4))
def test_speech_is_speech_at_any_gain(speaker):
    assert {kind_of_sound(gain * said(speaker)[0], RATE) for gain in (1e-6, 1, 1e4)} == {"speech"}


def test_real_speech_is_speech_in_noise_and_on_a_line(corpora):
    hiss, kinds = noise(8)[0], []
    for path in audio_files(corpora / "timit-sample")[::4]:
        samples = read_audio(path).samples
        at_10_db = samples + 3.2 * samples.std() * hiss[: len(samples)]
        kinds += (
            kind_of_sound(degraded, RATE)
            for degraded in (at_10_db, transcode(telephone_band(samples, RATE), RATE, "gsm"))
        )
    assert kinds.count("speech") >= 0.97 * len(kinds) > 70


SOUNDS = {
    "zeros": ("silence", np.zeros(RATE, "f")),
    "offset": ("silence", np.full(RATE, 0.25, "f")),
    "hiss": ("noise", noise()[0]),
    "rumble": ("noise", np.cumsum(noise()[0])),
    "bursts": ("noise", noise()[0] * (np.arange(3 * RATE) % 6000 < 3000)),
    "hum": ("music", note(100, 2)),
    "melody": ("music", tune()[0]),
    "quick melody": ("music", tune(beat=0.125)[0]),
    "chords": ("music", tune(chord=(1, 1.26, 1.5))[0]),
    "sung note": ("music", np.pad(note(220, 1.5, vibrato=0.03), RATE // 2)),
}


@pytest.mark.parametrize("name", SOUNDS)
def test_other_sounds_are_not_speech(name):
    kind, samples = SOUNDS[name]
    assert kind_of_sound(samples, RATE) == kind
