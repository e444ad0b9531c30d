import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from waveforms import RATE, hiss, vowel

from twosec.corpora.phone_classes import PARTS as PHONES
from twosec.features.framing import resample
from twosec.features.segmentation import PARTS, SegmentSettings, find_spans
from twosec.features.vad.spans import (
    drop_short,
    fill_gaps,
    find_runs,
    intersect_spans,
    mark_runs,
    mark_spans,
    runs_touching,
)
from twosec.io.audio import read_audio

decisions = arrays(bool, st.integers(1, 40))


@pytest.fixture(scope="module")
def word():
    """Silence, "s" from 0.3 s, "a" from 0.5 s, "m" from 0.8 to 1 s, silence."""
    fricative = np.diff(hiss(0.2, 0.01, seed=1), n=2, prepend=[0, 0])
    pause = np.zeros(round(0.3 * RATE))
    parts = pause, fricative, vowel(130), vowel(130, (250, 260), seconds=0.2) / 20, pause
    return (np.concatenate(parts) + hiss(1.3, 2e-4)).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 16000, 44100])
@pytest.mark.parametrize(
    ("part", "span"), [("speech", (0.3, 1)), ("voiced", (0.5, 1)), ("vowels", (0.5, 0.8))]
)
def test_the_parts_of_a_word(word, rate, part, span):
    found = find_spans(resample(word, RATE, rate), rate, SegmentSettings(part=part))
    assert found == pytest.approx(np.array([span]), abs=0.035)


def test_unvoiced_speech_is_the_fricative(word):
    found = find_spans(word, RATE, SegmentSettings(part="unvoiced"))
    assert found == pytest.approx(np.array([[0.3, 0.5]]), abs=0.035)


def test_the_steady_part_avoids_a_glide():
    glide = [vowel(125, (400 + 30 * n, 1900 - 70 * n, 2600), seconds=0.016) for n in range(10)]
    samples = np.concatenate([*glide, vowel(125, seconds=0.32)])
    ((start, end),) = find_spans(samples, RATE, SegmentSettings(part="steady", vowel_dip_db=20))
    assert start >= 0.15
    assert end - start == pytest.approx(0.6 * 0.48, abs=0.02)


@pytest.mark.parametrize("part", PARTS)
def test_gain_and_polarity_change_nothing(word, part):
    settings = SegmentSettings(part=part)
    assert np.array_equal(find_spans(word / -1024, RATE, settings), find_spans(word, RATE, settings))


def test_a_vowel_with_no_pause_is_all_speech():
    assert find_spans(vowel(200), RATE, SegmentSettings()).tolist() == [[0, 0.3]]


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(RATE), np.ones(1), hiss(0.011, 1)])
def test_nothing_is_found_in_nothing(part, samples):
    assert find_spans(samples.astype("f"), RATE, SegmentSettings(part=part)).shape == (0, 2)


@pytest.mark.parametrize("part", ["voiced", "vowels", "steady"])
def test_noise_has_no_voice(part):
    assert not len(find_spans(hiss(2, 0.1), RATE, SegmentSettings(part=part)))


@given(decisions, st.integers(1, 5))
def test_runs_against_string_operations(chosen, size):
    def text(flags):
        return "".join("x" if flag else " " for flag in flags)

    assert np.array_equal(mark_runs(find_runs(chosen), len(chosen)), chosen)
    assert text(drop_short(chosen, size)).split() == [w for w in text(chosen).split() if len(w) >= size]
    gaps = [gap for gap in text(chosen).strip().split("x") if len(gap) > size]
    assert [gap for gap in text(fill_gaps(chosen, size)).strip().split("x") if gap] == gaps


def test_runs_touching_keeps_whole_runs():
    chosen, seeds = np.array([[1, 1, 0, 1, 1, 0], [0, 0, 1, 0, 1, 0]], bool)
    assert runs_touching(chosen, seeds).tolist() == [0, 0, 0, 1, 1, 0]


@given(arrays(bool, (2, 30)))
def test_spans_intersect_as_their_frames_do(pair):
    assert np.array_equal(intersect_spans(*map(find_runs, pair)), find_runs(pair.all(axis=0)))


@pytest.mark.parametrize(("part", "least"), [("speech", 0.95), ("voiced", 0.9), ("vowels", 0.8)])
def test_against_timits_labels(corpora, part, least):
    from sklearn.metrics import f1_score

    frames = []
    for path in sorted(corpora.glob("timit-sample/*/*.wav")):
        samples, rate = read_audio(path)
        labels = [line.split() for line in path.with_suffix(".phn").read_text().splitlines()]
        truth = np.array([edges for *edges, phone in labels if phone in PHONES[part]], float) / rate
        found = find_spans(samples, rate, SegmentSettings(part=part))
        frames.append([mark_spans(spans, 100 * len(samples) // rate) for spans in (truth, found)])
    assert f1_score(*np.hstack(frames)) >= least
