import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from waveforms import RATE, harmonic_signal, hiss, sawtooth, vowel

from twosec.errors import UserError
from twosec.features import pitch
from twosec.features.augment.channels import telephone_band
from twosec.features.pitch import PitchSettings, track_pitch
from twosec.features.pitch.features import PitchFeatureSettings, compute_pitch

DEFAULT = PitchSettings()


@given(st.floats(60, 1100), st.sampled_from([8000, 16000, 44100]))
def test_a_sawtooth_has_its_own_pitch(f0, rate):
    assert track_pitch(sawtooth(f0, rate=rate), rate, DEFAULT).f0 == pytest.approx(f0, rel=0.01)


@pytest.mark.parametrize("f0", [65, 90, 120, 180, 250])
def test_the_fundamental_need_not_be_there(f0):
    numbers = np.arange(1, int(3400 / f0))
    phases = np.random.default_rng(f0).random(len(numbers))
    samples = harmonic_signal(f0, (numbers * f0 > 300) / numbers, phases)
    assert track_pitch(samples, RATE, DEFAULT).f0 == pytest.approx(f0, rel=0.01)


def test_a_glide_is_followed_on_time():
    seconds = np.arange(RATE) / RATE
    cycles = 100 * (2**seconds - 1) / np.log(2)
    samples = sum(np.sin(2 * np.pi * h * cycles) / h for h in range(1, 20)).astype(np.float32)
    times = np.linspace(0.1, 0.9, 57)
    assert track_pitch(samples, RATE, DEFAULT).at(times).f0 == pytest.approx(100 * 2**times, rel=0.003)


def test_noise_and_silence_are_unvoiced_and_a_click_hides_nothing():
    samples = np.r_[hiss(0.5, 1e-3), vowel(150, seconds=0.5) / 100, np.zeros(RATE // 2, np.float32)]
    samples[2000] = 1
    voiced = track_pitch(samples, RATE, DEFAULT).voiced
    assert voiced[53:98].all()
    assert not voiced[:47].any()
    assert not voiced[103:].any()


@pytest.mark.parametrize("length", [0, 1, 159, 160, 700, 16000])
def test_short_or_silent_audio_gives_a_finite_track(length):
    assert not track_pitch(np.zeros(length, np.float32), RATE, DEFAULT).voiced.any()
    track = track_pitch(sawtooth(200, 1)[:length], RATE, DEFAULT)
    assert len(track.f0) == length // 160 + 1
    assert np.isfinite(track.f0).all()


def test_blocks_leave_no_seam(monkeypatch):
    samples = np.concatenate([vowel(f0, seconds=0.2) for f0 in (100, 210, 140)]) + hiss(0.6, 0.05)
    whole = track_pitch(samples, RATE, DEFAULT)
    monkeypatch.setattr(pitch, "_BLOCK_FRAMES", 7)
    assert track_pitch(samples, RATE, DEFAULT).f0 == pytest.approx(whole.f0, rel=1e-4)


def test_pitch_features_are_zero_where_unvoiced():
    features = compute_pitch(np.r_[vowel(200), hiss(0.3, 0.01)], RATE, PitchFeatureSettings())
    assert features.shape == (58, 2)
    assert features[:25, 0] == pytest.approx(np.log(200), abs=0.01)
    assert not features[33:].any()


def test_an_empty_range_is_refused():
    with pytest.raises(UserError, match="--min-f0"):
        PitchSettings(min_f0=400, max_f0=300)


@pytest.mark.parametrize(
    ("pattern", "step", "telephone"),
    [
        ("timit-sample/*/*.wav", 2, False),
        ("timit-sample/*/*.wav", 5, True),
        ("hillenbrand/*/*.wav", 7, False),
        ("vocalset/*.flac", 3, False),
    ],
)
def test_pitch_agrees_with_praat(corpora, pattern, step, telephone):
    parselmouth = pytest.importorskip("parselmouth")
    pairs = []
    for path in sorted(corpora.glob(pattern))[::step]:
        samples, rate = soundfile.read(path, dtype="float32")
        praat = parselmouth.Sound(samples, rate).to_pitch_ac(0.01, 60, pitch_ceiling=1100)
        track = track_pitch(telephone_band(samples, rate) if telephone else samples, rate, DEFAULT)
        pairs.append([track.at(praat.xs()).f0, praat.selected_array["frequency"]])
    ours, theirs = np.hstack(pairs)
    both = (ours > 0) & (theirs > 0)
    assert both.sum() > 0.85 * (theirs > 0).sum()
    assert np.mean(abs(ours[both] / theirs[both] - 1) < 0.2) >= 0.97
