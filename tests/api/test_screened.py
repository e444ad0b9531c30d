import os
import threading
import tracemalloc

import numpy as np
import pytest
import soundfile
from sounds import OTHER_SOUNDS, RATE, narrow, noise, said, stereo, tune, write

from twosec import Clip, UserError
from twosec.api.clips import all_clips, clips_by_speaker
from twosec.api.screened import MAX_SECONDS, screen_single_speaker, screen_voices
from twosec.features.framing import resample
from twosec.io.audio import audio_files


def problem(audio, **choices):
    return screen_single_speaker(Clip(audio, **choices)).recording.problem


def joined(*parts):
    return np.concatenate([samples for samples, _ in parts]), RATE


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros(3 * RATE), "silent"),
        (np.random.default_rng(0).integers(-1, 2, 3 * RATE).astype("i2"), "silent"),
        (noise(9)[0], "noise"),
        (tune(9)[0], "music"),
        (said(0)[0][4000:4160], "too little speech"),
        (np.pad(said(0)[0][6000:12000], RATE), "too little speech"),
        (np.where(np.arange(len(said(0)[0])) == 9, np.nan, said(0)[0]), "NaN"),
        (np.zeros(0), "no audio"),
    ],
)
def test_what_is_not_enough_speech_has_its_reason(samples, reason):
    assert reason in problem((samples, RATE))


def test_damaged_files_have_their_reason(tmp_path):
    whole = write(tmp_path / "a.wav", said(0)).read_bytes()
    for content, reason in [
        (whole[:44], "no audio"),
        (whole[:30000], "truncated"),
        (b"", "empty"),
        (b"x", "not audio"),
    ]:
        (tmp_path / "a.wav").write_bytes(content)
        assert reason in problem(tmp_path / "a.wav")


def test_bandwidth_decides_and_not_the_rate():
    call = narrow(said(1))
    assert screen_single_speaker(Clip((resample(*said(1), 48000), 48000))).is_wideband
    assert not screen_single_speaker(Clip(call)).is_wideband
    assert not screen_single_speaker(Clip((resample(*call, 48000), 48000))).is_wideband
    assert "8000 Hz is the least" in problem((resample(*call, 6000), 6000))


def test_channels_are_never_mixed():
    call = stereo(said(0), said(1))
    assert [side.recording.channel for side in screen_voices(Clip(call))] == [1, 2]
    assert "choose a channel" in problem(call)
    np.testing.assert_array_equal(screen_single_speaker(Clip(call, 2)).samples, call[0][:, 1])
    assert [side.recording.channel for side in screen_voices(Clip(stereo(said(0), said(0))))] == [None]
    assert screen_single_speaker(Clip(stereo(noise(), said(1)))).recording.channel == 2


def test_a_span_is_exact_and_its_end_may_overshoot():
    samples, _ = both = joined(said(0), said(1))
    np.testing.assert_array_equal(
        screen_single_speaker(Clip(both, start=0.5, end=2)).samples, samples[8000:32000]
    )
    np.testing.assert_array_equal(screen_single_speaker(Clip(both, start=3, end=99)).samples, samples[48000:])


@pytest.mark.parametrize(
    "choices",
    [{"channel": 0}, {"channel": 2}, {"start": 9}, {"start": -1}, {"start": 2, "end": 1}, {"end": np.nan}],
)
def test_impossible_choices_are_errors(choices):
    with pytest.raises(UserError):
        problem(said(0), **choices)


def test_music_between_speech_is_passed_over():
    speech = said(0, 0, 8)[0][: 8 * RATE], RATE
    screened = screen_single_speaker(Clip(joined(speech, tune(8), speech)))
    assert screened.seconds == pytest.approx(16, abs=0.2)


@pytest.mark.parametrize("name", ["ringing", "keys", "melody", "drum loop", "wail", "hiss", "barks"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_only_the_speech_is_kept_and_measured(name, place):
    sound, parts = OTHER_SOUNDS[name]()[: 3 * RATE // 2].astype("f"), [said(0), said(0, 1)]
    alone = screen_single_speaker(Clip(joined(*parts)))
    parts.insert(place, (2 * sound / sound.std() * alone.samples.std(), RATE))
    padded = screen_single_speaker(Clip(joined(*parts)))
    assert padded.seconds == pytest.approx(alone.seconds, abs=0.35)
    assert np.sum(padded.samples**2) == pytest.approx(np.sum(alone.samples**2), rel=0.03)
    assert padded.recording.quality.speech_seconds == pytest.approx(
        alone.recording.quality.speech_seconds, abs=0.2
    )


@pytest.mark.parametrize(("pause", "kept"), [(0.25, 0.25), (5, 0.4)])
def test_only_long_pauses_are_shortened(pause, kept):
    samples, _ = joined(said(0), (np.zeros(round(pause * RATE), "f"), RATE), said(0, 1))
    screened = screen_single_speaker(Clip((samples, RATE)))
    assert screened.seconds == pytest.approx(len(samples) / RATE - pause + kept, abs=0.2 * (kept < pause))


def test_speech_before_a_minute_of_hold_music_is_found():
    screened = screen_single_speaker(Clip(joined(said(0), tune(60))))
    assert screened.seconds == pytest.approx(len(said(0)[0]) / RATE, abs=0.2)


def test_a_long_recording_is_sampled_all_along_in_little_memory(tmp_path):
    with soundfile.SoundFile(tmp_path / "long.wav", "w", 8000, 1) as file:
        for gain in (0.01, 1):
            file.write(np.resize(gain * narrow(said(0, 0, 8))[0], 900 * 8000))
    tracemalloc.start()
    screened = screen_single_speaker(Clip(tmp_path / "long.wav"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert screened.seconds == pytest.approx(MAX_SECONDS)
    assert 0.4 < np.mean(screened.samples.reshape(15, -1).std(axis=1) > 0.1 * screened.samples.std()) < 0.6
    assert peak < 1800 * 8000 * 4 / 2


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[write(tmp_path / "a.wav", said(0)).read_bytes()]).start()
    assert screen_single_speaker(Clip(pipe)).is_wideband


def test_a_folder_gives_each_recording_once(tmp_path):
    for name in (
        "1/SA1.WAV",
        "1/SA1.WAV.wav",
        "1/._SA1.WAV",
        "1/SA1.PHN",
        "13/deep/a.wav",
        "13/a 2.wav",
        ".DS_Store",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).touch()
    found = {name: [clip.audio.name for clip in clips] for name, clips in clips_by_speaker(tmp_path).items()}
    assert found == {"1": ["SA1.WAV"], "13": ["a 2.wav", "a.wav"]}
    (tmp_path / "loose.wav").touch()
    with pytest.raises(UserError, match="belongs to no speaker"):
        clips_by_speaker(tmp_path)


@pytest.mark.parametrize("audio", ["absent.wav", "", np.zeros(9), (np.zeros(9), 1.5), ["a.wav"]])
def test_what_is_not_audio_is_refused_before_any_work(audio):
    with pytest.raises(UserError):
        all_clips([audio])


def test_real_noises_and_songs_get_no_answer(corpora):
    assert all("noise" in problem(path) for path in audio_files(corpora / "noisex92"))
    assert all("music" in problem(path) for path in audio_files(corpora / "vocalset"))


def test_every_real_timit_sentence_is_wideband_speech(corpora):
    screened = [screen_single_speaker(Clip(path)) for path in audio_files(corpora / "timit-sample")]
    assert len(screened) == 160
    assert [
        sentence.recording for sentence in screened if sentence.recording.problem or not sentence.is_wideband
    ] == []
