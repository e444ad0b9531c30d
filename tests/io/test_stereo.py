"""One voice on two microphones is one recording; two people with a microphone each are two."""

import itertools

import numpy as np
import pytest
from scipy.signal import fftconvolve

from twosec.features.augment.channels import room_response
from twosec.io.audio import audio_files, read_audio
from twosec.io.audio.channels import distinct_channels

RATE = 16000


def syllables(seed, seconds=8):
    """Bursts of noise, which is all that the comparison knows of speech."""
    rng = np.random.default_rng(seed)
    return rng.normal(0, 0.1, seconds * RATE) * np.repeat(rng.uniform(0, 1, seconds * 8) ** 3, RATE // 8)


def microphone(voice, rng, delay_ms=0.0, gain_db=0.0, rt60=0.0, snr_db=60.0):
    sound = np.roll(voice, round(delay_ms * RATE / 1000))
    if rt60:
        sound = fftconvolve(sound, room_response(RATE, rt60, 5, rng))[: len(sound)]
    return 10 ** (gain_db / 20) * sound + rng.normal(0, voice.std() * 10 ** (-snr_db / 20), len(sound))


def distinct(*channels):
    return distinct_channels([np.column_stack(channels).astype(np.float32)], RATE)


def one_voice(voice, rng, delay_ms=0.4, gain_db=0.0, **room):
    return microphone(voice, rng, **room), microphone(voice, rng, delay_ms, gain_db, **room)


def two_people(first, second, rng, crosstalk_db=-15.0, second_seconds=4.0, **room):
    """They take turns, and each microphone hears the other person too."""
    turn = round(second_seconds * RATE)
    a, b = np.r_[first, np.zeros(turn)], np.r_[np.zeros(len(first)), second[:turn]]
    return [
        microphone(near, rng, **room) + microphone(far, rng, 3, crosstalk_db, **room)
        for near, far in ((a, b), (b, a))
    ]


PLACINGS = [
    {},
    {"delay_ms": -3, "gain_db": -10},
    {"rt60": 0.4},
    {"snr_db": 10},
    {"rt60": 0.25, "gain_db": -8, "snr_db": 20},
]
MEETINGS = [
    {},
    {"crosstalk_db": -10},
    {"crosstalk_db": -99},
    {"second_seconds": 1},
    {"snr_db": 10},
    {"rt60": 0.4, "snr_db": 25},
]


@pytest.mark.parametrize("placing", PLACINGS)
def test_one_voice(placing):
    assert distinct(*one_voice(syllables(0), np.random.default_rng(0), **placing)) == [0]


@pytest.mark.parametrize("meeting", MEETINGS)
def test_two_people(meeting):
    assert distinct(*two_people(syllables(0), syllables(1), np.random.default_rng(0), **meeting)) == [0, 1]


def test_the_louder_microphone_is_used_and_a_third_channel_is_judged_alone():
    left, right = one_voice(syllables(0), np.random.default_rng(0), gain_db=15)
    assert distinct(left, -right, syllables(1), 0 * left) == [1, 2, 3]


@pytest.mark.parametrize("seconds", [0.1, 0.3, 5])
def test_unrelated_steady_noises_differ(seconds):
    assert distinct(*np.random.default_rng(0).normal(size=(2, round(seconds * RATE)))) == [0, 1]


def test_real_voices(corpora):
    rng, files = np.random.default_rng(0), audio_files(corpora / "timit-sample")
    voices = [
        np.concatenate([read_audio(path).samples for path in files[n : n + 2]]) for n in range(0, 160, 10)
    ]
    for voice, other in itertools.pairwise(voices):
        assert all(len(distinct(*one_voice(voice, rng, **placing))) == 1 for placing in PLACINGS)
        assert all(len(distinct(*two_people(voice, other, rng, **meeting))) == 2 for meeting in MEETINGS)
        length = min(len(voice), len(other))
        assert len(distinct(voice[:length], other[:length])) == 2
