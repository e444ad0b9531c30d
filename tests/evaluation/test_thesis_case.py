import numpy as np
import pytest

from twosec.models.classifiers.learners import ClassifierSettings
from twosec.recipes.forensic.thesis_methods import ThesisCase, ThesisSettings, mutual_confusion

SPEAKERS = {f"{speaker}{call}": speaker for speaker in "pqrs" for call in range(3)}


def case(voice, channel):
    rng = np.random.default_rng(0)
    centres = dict(zip("pqrs", voice * rng.normal(size=(4, 13)), strict=True))
    frames = {
        call: centres[speaker] + channel * rng.normal(size=13) + rng.normal(size=(80, 13))
        for call, speaker in SPEAKERS.items()
    }
    return ThesisCase(frames, SPEAKERS, ThesisSettings(pairs=4))


def test_the_background_is_trimmed_and_has_neither_speaker():
    thesis = case(0, 0)
    for call in ("p0", "p1", "p2", "q0", "q1", "q2"):
        thesis.frames[call] += 1000
    vectors, labels = thesis.three_classes("p0", "q1")
    assert np.bincount(labels).tolist() == [55, 55, 6 * 10]
    assert np.abs(vectors[labels == 2]).max() == pytest.approx(1.2, abs=0.3)
    assert [thesis.is_same(*pair) for pair in thesis.pairs()] == [True] * 4 + [False] * 4


def test_the_methods_recognise_the_voice_until_the_channel_outweighs_it():
    svm, calls = ClassifierSettings(kind="svm", kernel="linear"), list(SPEAKERS)
    clean, telephone = case(3, 0), case(0.1, 3)
    assert mutual_confusion(clean.confusion("p0", "p1", svm)) > 0.3
    assert mutual_confusion(clean.confusion("p0", "q1", svm)) == 0
    assert mutual_confusion(telephone.confusion("p0", "p1", svm)) == 0
    assert clean.identify(calls) == list(SPEAKERS.values())
    # A mixture that had seen its test call would name every one of these.
    assert np.mean(np.equal(telephone.identify(calls), list(SPEAKERS.values()))) < 0.6
