"""Strangers whose calls begin with the same greeting, and cuts of one recording."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sounds import RATE, said

import twosec
from twosec.features.augment.channels import transcode
from twosec.features.copies import own_frames, soundprint
from twosec.features.vad.spans import find_runs
from twosec.io.audio import audio_files, read_audio

GREETING = said(6, 0, 5)[0]


def call(*parts, delay=0):
    """Taken for one voice, as when the diariser misses a short one."""
    samples = np.concatenate([np.zeros(delay, "f"), *(0.05 * part / part.std() for part in parts)])
    return twosec.Clip((transcode(samples, RATE, "gsm"), RATE), speakers=1)


@pytest.fixture(scope="module")
def calls():
    return [call(GREETING, said(speaker, 1, 2)[0], delay=37 * speaker) for speaker in (0, 1, 3)]


def test_strangers_who_share_a_greeting_are_compared_by_the_rest(calls):
    forth, back = twosec.compare(calls[0], calls[1]), twosec.compare(calls[1], calls[0])
    assert forth.decision == "no match" and forth.log10_lr == pytest.approx(back.log10_lr, abs=1e-3)
    used = [recording.quality.seconds for recording in forth.recordings]
    assert used == pytest.approx([len(said(speaker, 1, 2)[0]) / RATE for speaker in (0, 1)], abs=0.5)


def test_a_greeting_names_nobody_and_links_nobody(calls, tmp_path):
    store = twosec.Store(tmp_path / "voices")
    store.enroll("Rui", calls[0])
    assert [answer.decision for answer in store.identify(*calls)] == ["match", "unknown", "unknown"]
    assert store.verify("Rui", calls[1]).decision == "no match"
    assert {finding.decision for finding in store.search("Rui", calls[1]).findings} == {"no match"}
    assert [len(group) for group in twosec.link(*calls[:2]).groups] == [1, 1]


@pytest.mark.parametrize(("first", "second"), [((0, 9), (0, 9)), ((0, 9), (3, 6)), ((0, 6), (3, 9))])
def test_two_cuts_of_one_recording_stay_whole(first, second):
    clips = [twosec.Clip(said(2, 0, 10), start=start, end=end) for start, end in (first, second)]
    result = twosec.compare(*clips)
    assert result.decision == "match" and twosec.link(*clips).groups == [result.recordings]
    for recording, (start, end) in zip(result.recordings, (first, second), strict=True):
        assert recording.quality.seconds > end - start - 0.7


@settings(max_examples=10)
@given(st.integers(RATE, 2 * RATE), st.floats(0.01, 10))
def test_a_copy_is_found_wherever_it_stands(lead, gain):
    before, other = said(0, 2, 3)[0][-lead:], said(1, 2, 3)[0]
    first = soundprint(gain * np.r_[before, GREETING], RATE)
    own, others_own = own_frames(first, soundprint(np.r_[GREETING, other], RATE))
    assert find_runs(own) / 100 == pytest.approx(np.array([[0, lead / RATE]]), abs=0.45)
    assert find_runs(others_own)[:, 0] / 100 == pytest.approx([len(GREETING) / RATE], abs=0.45)
    assert own_frames(first, soundprint(other, RATE)) is None


@pytest.mark.parametrize("model", ["shipped", "neural"], indirect=True)
def test_real_callers_after_one_greeting_seldom_match(corpora, model):
    readers = sorted((corpora / "librispeech/dev-clean").iterdir())[:13]
    greeting, *voices = (
        np.concatenate([read_audio(path).samples for path in audio_files(reader)[:2]]) for reader in readers
    )
    calls = [
        call(greeting[: 4 * RATE], voice[RATE : 3 * RATE], delay=37 * n) for n, voice in enumerate(voices)
    ]
    decisions = [twosec.compare(calls[n - 1], calls[n], model=model).decision for n in range(len(calls))]
    assert decisions.count("no match") >= len(calls) - 1
