from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import example, given
from hypothesis import strategies as st
from waveforms import RATE, circular_distance, harmonic_signal, hiss, sawtooth, vowel

from twosec.errors import UnusableAudio, UserError
from twosec.features import nrd
from twosec.features.joining import MISSING, is_measured, join_features
from twosec.features.nrd import NrdSettings, compute_nrd
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.conf import load_settings

FORMS = ["bands", "cycles", "circle", "harmonics"]
H = np.arange(1, 21)


@pytest.fixture(scope="module")
def thesis(root):
    return load_settings(NrdSettings, root / "conf/nrd_thesis.conf")


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("slope", [0, 1])
def test_delays_of_random_phases_are_within_a_hundredth_of_a_cycle(thesis, rate, slope):
    rng, errors = np.random.default_rng(0), []
    for f0 in np.geomspace(80, 800, 25):
        numbers = H[0.47 * rate > H * f0]
        phases = rng.random(len(numbers))
        found = compute_nrd(harmonic_signal(f0, 1 / numbers**slope, phases, rate=rate), rate, thesis)
        assert found.shape[1] == 14
        known = (phases - numbers * phases[0])[1:15]
        found = found[:, : len(known)]
        assert ((found >= 0) & (found < 1)).all()
        errors.append(circular_distance(found, known).mean())
    assert np.mean(errors) < 0.005


@pytest.mark.parametrize("f0", [97, 220, 410])
@pytest.mark.parametrize(
    ("amplitudes", "phase", "expected"),
    [
        pytest.param(1 / H, 0, 0 * H, id="falling sawtooth"),
        pytest.param(1 / H, 0.5, (H - 1) / 2, id="rising ramp"),
        pytest.param(H**0, 0.25, (1 - H) / 4, id="positive pulses"),
        pytest.param(H**0, 0.75, (H - 1) / 4, id="negative pulses"),
        pytest.param(H % 2 / H, 0, 0 * H, id="square"),
        pytest.param(H % 2 / H**2, (H - 1) / 4, (H - 1) / 4, id="triangle"),
    ],
)
def test_closed_forms(thesis, f0, amplitudes, phase, expected):
    samples = harmonic_signal(f0, amplitudes * (H * f0 < 7500), phase + 0 * H, start=0.0123)
    sounding = np.flatnonzero(amplitudes[1:7])
    errors = circular_distance(compute_nrd(samples, RATE, thesis), expected[1:15])
    assert errors[:, sounding].mean() < 0.01


def test_harmonics_have_their_frequency_amplitude_and_phase(thesis):
    phases = np.random.default_rng(1).random(20)
    settings = replace(thesis, form="harmonics", harmonics=(1, 2, 3, 4, 5), periods=6.5)
    found = compute_nrd(harmonic_signal(173, 1 / H, phases), RATE, settings)[5:-5]
    hertz, amplitudes, cycles = np.hsplit(found, 3)
    assert abs(hertz - 173 * H[:5]).max() < 2
    assert abs(amplitudes * 20 * H[:5] - 1).max() < 0.1
    centres = (np.arange(5, 5 + len(found)) * 128 + 127.5) / RATE
    assert circular_distance(cycles, np.outer(centres, 173 * H[:5]) + phases[:5]).max() < 0.005


def change_with_time_shift(f0, shift, **options):
    before, after = (compute_nrd(vowel(f0, start=at), RATE, NrdSettings(**options)) for at in (0, shift))
    assert abs(before).max() > 0.5
    return abs(before - after).mean()


@given(st.floats(80, 500), st.floats(0, 0.01))
@example(300, 0.0078125)
@example(250, 0.009765625)
@example(386.455, 0.0018)  # the steps nearly cancel here, so their mean direction magnifies any leakage
@example(384.672, 0.0048)
def test_default_features_ignore_a_time_shift(f0, shift):
    assert change_with_time_shift(f0, shift) < 0.01
    assert change_with_time_shift(f0, shift, use_fundamental=False) < 0.01


def test_the_nearest_bin_lets_other_harmonics_leak_in():
    between, nearest = (change_with_time_shift(386.455, 0.0018, interpolate=on) for on in (True, False))
    assert 10 * between < nearest < 0.02


@pytest.mark.parametrize("form", ["bands", "circle"])
@pytest.mark.parametrize("gain", [1e-3, 30, -1, -0.2])
def test_features_ignore_gain_and_polarity(form, gain):
    samples, settings = vowel(131) + hiss(0.3, 1e-3), NrdSettings(form=form)
    assert compute_nrd(gain * samples, RATE, settings) == pytest.approx(
        compute_nrd(samples, RATE, settings), abs=2e-3
    )


@pytest.mark.parametrize("form", ["cycles", "harmonics"])
def test_normalised_polarity_is_that_of_a_falling_sawtooth(form):
    settings = NrdSettings(form=form)
    upright = compute_nrd(sawtooth(140), RATE, replace(settings, normalise_polarity=False))
    assert circular_distance(compute_nrd(-sawtooth(140), RATE, settings), upright).max() < 0.01


def test_the_thesis_form_keeps_polarity(thesis):
    upright, inverted = (compute_nrd(sign * vowel(140), RATE, thesis) for sign in (1, -1))
    assert circular_distance(inverted - upright, (H[1:15] - 1) / 2).max() < 1e-3


def test_the_source_steps_hardly_depend_on_the_vowel():
    ah, ih = (
        compute_nrd(vowel(110, formants), RATE, NrdSettings())
        for formants in [(700, 1200, 2600, 3500), (400, 1900, 2600, 3500)]
    )
    whole, source = abs(ah - ih).mean(axis=0).reshape(7, -1)[:4, :6].reshape(2, -1).mean(axis=1)
    assert source < whole / 3


def test_the_telephone_form_ignores_the_fundamentals_phase(root):
    settings, rng = load_settings(NrdSettings, root / "conf/nrd_telephone.conf"), np.random.default_rng(0)
    phases = 0.1 * rng.random(20)
    before, after = (harmonic_signal(120, 1 / H, phases + turn * (H == 1)) for turn in (0, 0.3))

    def change(settings):
        return abs(compute_nrd(before, RATE, settings) - compute_nrd(after, RATE, settings)).mean()

    assert change(settings) < 0.01 < 0.1 < change(NrdSettings())


def test_harmonics_that_are_not_there_are_not_measured(thesis):
    assert (compute_nrd(sawtooth(700), RATE, thesis)[:, 9:] == MISSING).all()
    square = compute_nrd(harmonic_signal(200, H % 2 / H, 0 * H), RATE, NrdSettings(form="circle"))
    radii = np.hypot(*np.hsplit(square, 2))
    assert radii[:, 0::2].max() < 0.1
    assert radii[:, 1::2].min() > 0.99


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("spans", [None, np.array([[0.05, 0.2], [0.4, 0.58]])])
def test_frames_line_up_and_unvoiced_ones_are_marked(form, spans):
    samples = np.r_[vowel(90), hiss(0.3, 0.01)]
    cepstra = compute_cepstra(samples, RATE, CepstraSettings(), spans)
    features = compute_nrd(samples, RATE, NrdSettings(form=form), spans)
    assert features.shape == (len(cepstra), NrdSettings(form=form).dimension)
    assert is_measured(features)[:13].all()
    assert not is_measured(features)[-16:].any()
    assert np.array_equal(join_features([cepstra, features])[:, :13], cepstra[is_measured(features)])


def test_joining_refuses_what_does_not_line_up_or_has_no_voice():
    with pytest.raises(UserError, match="3 and 4 frames"):
        join_features([np.ones((3, 2)), np.ones((4, 2))])
    with pytest.raises(UnusableAudio, match="no voiced frame"):
        join_features([np.ones((3, 2)), np.zeros((3, 2))])


def test_blocks_leave_no_seam(monkeypatch):
    samples = np.r_[vowel(100), hiss(0.1, 0.01), vowel(260)] + hiss(0.7, 1e-3)
    whole = compute_nrd(samples, RATE, NrdSettings())
    monkeypatch.setattr(nrd, "_BLOCK_FRAMES", 5)
    assert compute_nrd(samples, RATE, NrdSettings()) == pytest.approx(whole, abs=1e-4)


@given(
    st.sampled_from(FORMS), st.floats(60, 1100), st.integers(400, 2000), st.sampled_from([0, 1e-9, 1, 1e4])
)
def test_short_quiet_or_loud_audio_gives_finite_features(form, f0, length, gain):
    tone = gain * harmonic_signal(f0, [1], [0])[:length]
    assert np.isfinite(compute_nrd(tone, RATE, NrdSettings(form=form))).all()


@pytest.mark.parametrize(
    "options", [{"harmonics": ()}, {"form": "cycles", "use_fundamental": False}, {"low_freq": 9000}]
)
def test_contradictory_settings_are_refused(options):
    with pytest.raises(UserError):
        NrdSettings(**options)


def test_one_recording_chain_gets_one_polarity(corpora):
    kept = []
    for path in sorted(corpora.glob("hillenbrand/*/*.wav"))[::7]:
        samples, rate = soundfile.read(path, dtype="float32")
        raw = compute_nrd(samples, rate, NrdSettings(normalise_polarity=False))
        kept.append(np.array_equal(compute_nrd(samples, rate, NrdSettings()), raw))
    assert max(np.mean(kept), 1 - np.mean(kept)) > 0.98
