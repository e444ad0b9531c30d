"""The sounds here are made apart from twosec.corpora.other_sounds, which the detector learnt from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from programs import run, write_tables
from sounds import OTHER_SOUNDS, RATE, narrow, noise, said, write

from twosec.features.augment.channels import apply_response, room_response, telephone_band, transcode
from twosec.features.vad import detector
from twosec.features.vad.screening import screen_sound
from twosec.io.audio import audio_files, read_audio


@pytest.mark.parametrize("name", OTHER_SOUNDS)
def test_other_sounds_are_not_speech_in_a_room_or_on_a_line(name):
    sound = OTHER_SOUNDS[name]().astype("f")
    in_a_room = apply_response(sound, room_response(RATE, 0.5, 3, np.random.default_rng(0)))
    for samples, rate in (sound, RATE), (in_a_room, RATE), narrow((telephone_band(sound, RATE), RATE)):
        assert not screen_sound(samples, rate).kept.any()


@pytest.mark.parametrize("speaker", range(4))
def test_speech_stays_whole_at_any_gain(speaker):
    assert all(screen_sound(gain * said(speaker)[0], RATE).kept.all() for gain in (1e-6, 1, 1e4))


@given(arrays("f", st.integers(1, 9000), elements=st.floats(-1, 1, width=32, allow_subnormal=False)))
def test_any_samples_get_a_posterior_for_every_step(samples):
    posteriors = detector.sound_posteriors(samples, 8000)
    np.testing.assert_allclose(posteriors.sum(axis=1), np.ones(-(-len(samples) // 320)), rtol=1e-5)
    assert len(screen_sound(samples, 8000).kept) == len(posteriors)


def test_real_speech_stays_whole_in_noise_and_on_a_line(corpora):
    hiss, shares = noise(8)[0], []
    for path in audio_files(corpora / "timit-sample")[::4]:
        samples = read_audio(path).samples
        at_10_db = samples + 3.2 * samples.std() * hiss[: len(samples)]
        for degraded in at_10_db, transcode(telephone_band(samples, RATE), RATE, "gsm"):
            shares.append(screen_sound(degraded, RATE).kept.mean())
    assert len(shares) == 80
    assert min(shares) > 0.5
    assert np.mean(shares) > 0.98


def test_a_newly_trained_detector_tells_speech_from_a_tune(tmp_path, monkeypatch):
    wav_scp = "".join(f"{key} {write(tmp_path / f'{key}.wav', said(key))}\n" for key in range(3))
    data = write_tables(tmp_path / "data", wav_scp=wav_scp, utt2spk="0 0\n1 1\n2 2\n")
    run("local/train_sound_detector.py", "--scenes=80", "--synthetic-voices=1", data, tmp_path / "out")
    monkeypatch.setattr(detector, "WEIGHTS", tmp_path / "out/detector.npz")
    monkeypatch.setattr(detector, "_layers", detector._layers.__wrapped__)
    speech, tune = (
        detector.sound_posteriors(samples, RATE)[:, detector.Sound.SPEECH].mean()
        for samples in (said(3)[0], OTHER_SOUNDS["melody"]())
    )
    assert speech > 0.5 > tune
