import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from programs import run, write_tables
from sounds import RATE, narrow, noise, said, tune, write
from talks import error_rate, interview, synthetic_tracks, talk

from twosec.api.clips import Clip
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.turns import read_rttm
from twosec.system.diarisation import Diariser, track
from twosec.system.diarisation.clustering import ward_clusters
from twosec.system.diarisation.resegmentation import best_path
from twosec.system.diarisation.sides import diarise_tracks, find_tracks

TWO = (0, 1, 0, 0, 1, 0, 1, 1)


def diarised(audio, speakers=None, **span):
    with Clip(audio).open() as file:
        by_track = diarise_tracks(Diariser(), find_tracks(file, **span), speakers)
    return [voice for voices in by_track for voice in voices]


@pytest.mark.parametrize(
    ("speakers", "band"), [(TWO, narrow), ((0, 1, 2, 1, 0, 2, 0, 1, 2), tuple), ((3,) * 8, tuple)]
)
def test_it_counts_the_voices_and_finds_their_turns(speakers, band):
    audio, truth = talk(*speakers)
    found = diarised(band(audio))
    assert len(found) == len(truth) and error_rate(truth, found) < 0.03
    assert found == sorted(found)


def test_a_change_with_no_pause_is_placed_within_a_tenth_of_a_second():
    audio, truth = talk(0, 1, 0, 1, 0, 1, pause=0)
    starts = [sorted(start for turns in side for start, _ in turns) for side in (truth, diarised(audio))]
    np.testing.assert_allclose(starts[0][1:], starts[1][1:], atol=0.1)


@pytest.mark.parametrize(("longest", "speakers"), [(90, 1), (90, 3), (12, 1), (12, 3)])
def test_a_given_number_of_speakers_is_kept(monkeypatch, longest, speakers):
    monkeypatch.setattr(track, "LONGEST_BLOCK_SECONDS", longest)
    assert len(diarised(narrow(talk(*TWO)[0]), speakers)) == speakers


def test_voices_keep_their_numbers_over_many_blocks_in_the_same_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(track, "LONGEST_BLOCK_SECONDS", 30)
    peaks = []
    for repeats in (2, 4):
        (samples, _), truth = talk(*TWO)
        path = write(tmp_path / "long.wav", narrow((np.tile(samples, repeats), RATE)))
        truth = [
            np.vstack([np.add(turns, n * len(samples) / RATE) for n in range(repeats)]) for turns in truth
        ]
        tracemalloc.start()
        found = diarised(path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(found) == 2 and error_rate(truth, found) < 0.03
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("speakers", [(3, 3), (0, 1, 0, 1)])
def test_audio_that_is_played_again_adds_no_voice(speakers):
    (samples, _), truth = talk(*speakers)
    samples = np.pad(samples, (0, 37))  # so that the copies fall differently on the frames
    truth = [np.vstack([np.add(turns, n * len(samples) / RATE) for n in range(4)]) for turns in truth]
    found = diarised((np.tile(samples, 4), RATE))
    assert len(found) == len(truth) and error_rate(truth, found) < 0.03


def test_a_voice_that_grows_faint_stays_one():
    samples = talk(*(3,) * 8)[0][0].copy()
    samples[len(samples) // 2 :] /= 10
    assert len(diarised((samples, RATE))) == 1


def test_gain_changes_nothing_and_times_are_the_files():
    (samples, _), truth = talk(*TWO)
    assert error_rate(diarised((samples, RATE)), diarised((samples / 50, RATE)), collar=0) < 0.002
    later = diarised((np.r_[said(5, 0, 4)[0][: 3 * RATE], samples], RATE), start=3.0)
    assert error_rate([np.add(turns, 3) for turns in truth], later) < 0.03


def test_music_between_turns_is_no_voice():
    (samples, _), truth = talk(*TWO)
    found = diarised((np.r_[samples, tune(8)[0]], RATE))
    assert len(found) == 2 and error_rate(truth, found) < 0.05


@pytest.mark.parametrize("audio", [noise(8), (np.zeros(80000), RATE), (said(0)[0][8000:8100], RATE)])
def test_without_speech_there_is_no_voice(audio):
    assert diarised(audio) == diarised(audio, 2) == []


@settings(max_examples=15)
@given(st.integers(1, 5 * RATE), st.sampled_from([8000, 11025, 16000, 22050]), st.none() | st.integers(1, 6))
def test_any_cut_gives_turns_that_are_apart_and_inside_it(length, rate, speakers):
    found = diarised((talk(0, 1)[0][0][RATE : RATE + length], rate), speakers)
    edges = np.ravel(sorted(turn for turns in found for turn in turns))
    assert (np.diff([0, *edges, length / rate + 0.001]) >= 0).all() and len(found) <= (speakers or 2)


@pytest.mark.parametrize(
    ("speakers", "leak_db", "gain_db"), [(TWO, -8, 0), ((0, 0, 0, 0, 1, 0, 0, 0), -15, -12)]
)
def test_each_microphone_of_an_interview_keeps_its_own_speaker(speakers, leak_db, gain_db):
    tracks, truth = synthetic_tracks(*speakers)
    audio = interview(tracks, leak_db, gain_db)
    for channel, turns in enumerate(truth):
        assert error_rate([turns], diarised(audio, channel=channel)) < 0.05


def test_ward_agrees_with_scipy():
    from scipy.cluster.hierarchy import fcluster, linkage

    points = np.random.default_rng(0).normal(size=(30, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    ours, theirs = ward_clusters(points @ points.T, 6), fcluster(linkage(points, "ward"), 6, "maxclust")
    np.testing.assert_array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_the_best_path_is_the_best_of_all_paths():
    rng, paths = np.random.default_rng(0), np.array([*itertools.product(range(3), repeat=6)])
    for _ in range(20):
        scores, costs = rng.normal(size=(6, 3)), rng.uniform(0, 2, 6)
        totals = scores[np.arange(6), paths].sum(axis=1) - (np.diff(paths) != 0) @ costs[1:]
        np.testing.assert_array_equal(best_path(scores, costs), paths[totals.argmax()])


def test_the_tool_gives_each_voice_an_utterance_and_leaves_labelled_ones(tmp_path):
    tracks, truth = synthetic_tracks(*TWO)
    sounds = {
        "mono": (tracks.sum(axis=1), RATE),
        "stereo": interview(tracks),
        "hiss": noise(),
        "told": said(2),
    }
    paths = {key: write(tmp_path / f"{key}.wav", audio) for key, audio in sounds.items()}
    write_tables(
        tmp_path / "data",
        wav_scp="".join(f"{key} {path}\n" for key, path in paths.items()),
        utt2spk="".join(f"{key} {key}\n" for key in paths),
        spans="told 0.5 1.5\n",
    )
    printed = run("steps/diarize.py", tmp_path / "data", tmp_path / "voices")
    assert "5 voices" in printed and "hiss" in (tmp_path / "voices/skipped.txt").read_text()
    voices = {utterance.id: utterance for utterance in read_data_dir(tmp_path / "voices").utterances}
    assert voices["told"].spans == ((0.5, 1.5),) and voices["stereo-2"].channel == 1
    for key in ("mono", "stereo"):
        assert error_rate(truth, [voices[f"{key}-{number}"].spans for number in (1, 2)]) < 0.03
        assert error_rate(truth, [voice.spans for voice in read_rttm(tmp_path / "voices/rttm")[key]]) < 0.03
