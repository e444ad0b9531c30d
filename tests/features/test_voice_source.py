from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known_pulses import RATE, found_and_true, true_flow, typical, vowels
from praat_voice import correlations, labelled_vowels, with_praat, with_twosec

from twosec.errors import UnusableAudio
from twosec.features.glottal import GlottalSettings, compute_glottal
from twosec.features.glottal.pulses import pulse_measures
from twosec.features.joining import is_measured
from twosec.features.pitch.features import PitchFeatureSettings, compute_pitch
from twosec.features.voice_quality import VoiceQualitySettings, compute_voice_quality
from twosec.system.front_ends.base import Speech, find_front_end

TOOLS = [(compute_glottal, GlottalSettings), (compute_voice_quality, VoiceQualitySettings)]


@pytest.mark.parametrize(
    ("group", "least_correlation", "most_errors"),
    [("m", 0.98, (0.004, 0.01, 0.1, 0.2)), ("f", 0.85, (0.006, 0.01, 0.4, 0.6))],
)
def test_the_measures_are_those_of_the_synthesisers_pulses(group, least_correlation, most_errors):
    found, truth = found_and_true(vowels(group, 30), GlottalSettings())
    assert min(correlations(found, truth)) > least_correlation
    assert (np.median(abs(found - truth), axis=0) < most_errors).all()


@pytest.mark.parametrize("method", ["closed-phase", "iaif"])
def test_the_pulse_is_the_synthesisers_whichever_way_up_it_was_recorded(method):
    options = GlottalSettings(form="pulse", method=method)
    for voice, samples in vowels("m", 5):
        flow = np.roll(true_flow(voice), -1 - np.diff(true_flow(voice)).argmin())[31::32]
        upright = compute_glottal(samples, RATE, replace(options, polarity="upright"))
        assert np.corrcoef(typical(upright), flow)[0, 1] > 0.97
        np.testing.assert_allclose(compute_glottal(-0.1 * samples, RATE, options), upright, atol=0.05)


def test_the_measures_of_two_sines():
    naq, qoq, h1_h2, _ = pulse_measures(np.array([[1, 1e-4]], complex))[0]
    assert (naq, qoq, h1_h2) == pytest.approx((1 / np.pi, 0.5, 80), rel=0.01)
    assert pulse_measures(np.array([[1, 0.25, 0.25j]]))[0, 3] == pytest.approx(-6.02, abs=0.01)


def ringing(periods, amplitudes):
    """A formant that is struck once a period, at times that fall between samples."""
    since = np.arange(RATE)[:, None] / RATE - np.cumsum(periods)
    since = np.where((since > 0) & (since < 0.02), since, 0)
    return ((700 * since) ** 2 * np.exp(-1500 * since) * np.sin(2 * np.pi * 700 * since)) @ amplitudes


@pytest.mark.parametrize(("jitter", "shimmer"), [(0, 0), (0.01, 0), (0, 0.05), (0.02, 0.1)])
def test_known_jitter_and_shimmer_are_found_and_kept_apart(jitter, shimmer):
    rng = np.random.default_rng(0)
    periods, amplitudes = (1 + jitter * rng.normal(size=130)) / 123, 1 + shimmer * rng.normal(size=130)
    rows = compute_voice_quality(ringing(periods, amplitudes), RATE, VoiceQualitySettings())
    truth = [100 * np.abs(np.diff(values[:123])).mean() / values.mean() for values in (periods, amplitudes)]
    # Amplitudes are read over a share of each period, so a little of the jitter shows as shimmer.
    assert rows[is_measured(rows), :2].mean(axis=0) == pytest.approx(truth, rel=0.06, abs=0.01 + 10 * jitter)


@pytest.mark.parametrize("snr", [5, 15, 30])
def test_hnr_is_the_ratio_of_a_periodic_sound_to_its_noise(snr):
    clean = ringing(np.full(160, 1 / 151), np.ones(160))
    noisy = clean + clean.std() * 10 ** (-snr / 20) * np.random.default_rng(0).normal(size=RATE)
    assert typical(compute_voice_quality(noisy, RATE, VoiceQualitySettings()))[2] == pytest.approx(snr, abs=1)


def test_voice_quality_follows_praats(corpora):
    pytest.importorskip("parselmouth")
    words = list(labelled_vowels(corpora / "hillenbrand"))
    ours, theirs = ([measure(*word) for word in words] for measure in (with_twosec, with_praat))
    assert min(correlations(ours, theirs)) >= 0.9
    assert np.mean(ours, axis=0) == pytest.approx(np.mean(theirs, axis=0), rel=0.1)


@pytest.mark.parametrize(("compute", "kind"), TOOLS)
@settings(max_examples=25)
@given(
    rate=st.sampled_from([8000, 11025, 44100]),
    seconds=st.floats(0.03, 0.3),
    pitch=st.floats(40, 1400),
    gains=st.tuples(*[st.sampled_from([0, 1e-6, 1])] * 3),
    snip=st.booleans(),
    spans=st.sampled_from([None, np.array([[0, 0.03], [0.1, 0.2]])]),
)
def test_any_sound_gives_finite_rows_on_the_shared_frames(
    compute, kind, rate, seconds, pitch, gains, snip, spans
):
    times = np.arange(round(seconds * rate)) / rate
    parts = (
        times * pitch % 1,
        np.sin(2 * np.pi * pitch * times),
        np.random.default_rng(0).normal(size=len(times)),
    )
    samples = np.dot(gains, parts).astype(np.float32)
    options = {"sample_frequency": 0, "snip_edges": snip, "voicing_threshold": 0.3}
    rows = compute(samples, rate, kind(**options), spans)
    voiced = is_measured(compute_pitch(samples, rate, PitchFeatureSettings(**options), spans))
    assert len(rows) == len(voiced) and np.isfinite(rows).all() and not rows[~voiced].any()


@pytest.mark.parametrize(("name", "dim"), [("glottal", 4), ("voice-quality", 3)])
def test_the_front_ends_keep_voiced_frames_and_refuse_a_whisper(name, dim):
    front_end, ((_, samples),) = find_front_end(name)(), vowels("f", 1)
    frames = front_end.compute(Speech(np.pad(samples, 4000), RATE))
    assert frames.shape[1] == dim and 15 < len(frames) < 25 and frames.all()
    with pytest.raises(UnusableAudio):
        front_end.compute(Speech(np.zeros(RATE, np.float32), RATE))
