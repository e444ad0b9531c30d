import sys
from contextlib import suppress

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from programs import run, write_noise, write_tables

from twosec.errors import UnusableAudio, UserError
from twosec.io.audio import open_audio, read_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.data.utterance_audio import check_recordings, load_utterances
from twosec.io.datadir_reader import read_data_dir


def load(*utterances):
    skipped = {}
    return {utterance.id: audio.samples for utterance, audio in load_utterances(utterances, skipped)}, skipped


@pytest.mark.parametrize(
    ("container", "subtype", "least_snr"),
    [
        *[
            ("WAV", name, snr)
            for name, snr in [
                ("PCM_U8", 30),
                ("PCM_24", 80),
                ("FLOAT", 80),
                ("ALAW", 30),
                ("ULAW", 30),
                ("GSM610", 12),
            ]
        ],
        *[("NIST", "PCM_16", 70), ("FLAC", "PCM_16", 70), ("MP3", "MPEG_LAYER_III", 15), ("OGG", "OPUS", 15)],
    ],
)
def test_any_stretch_of_any_format_whatever_its_name(tmp_path, container, subtype, least_snr):
    tone = 0.5 * np.sin(2 * np.pi * 313 * np.arange(16000) / 8000)
    soundfile.write(tmp_path / "a.WAV", tone, 8000, subtype, format=container)
    samples, rate = read_audio(tmp_path / "a.WAV", start=1.0, end=1.5)
    assert (rate, samples.dtype) == (8000, np.float32)
    assert 10 * np.log10(tone.var() / np.mean((samples - tone[8000:12000]) ** 2)) > least_snr


def test_every_sample_file_is_read_and_shorten_is_exact(corpora):
    paths = sorted(path for path in (corpora / "formats").rglob("*") if path.is_file())
    assert len(paths) > 30
    for path in paths:
        with open_audio(path) as audio:
            samples = audio.read_channels()
        plain = path.with_name(path.stem.removesuffix("_shn") + ".wav")
        expected = soundfile.read(
            plain if "sph2pipe" in path.parts else path, dtype="float32", always_2d=True
        )[0]
        # The reference decodes MP3 and Opus with other libraries, which round and resample otherwise.
        if path.suffix == ".opus":
            assert np.std(samples - expected) < 0.1 * np.std(expected)
        else:
            tolerance = 1e-5 if path.suffix == ".mp3" else 1e-6
            np.testing.assert_allclose(samples, expected, atol=tolerance, err_msg=str(path))


@pytest.mark.parametrize(
    ("riff", "data"),
    [(0, 0), (36, 0), (8036, 8000), (16036, 0), (0x7FFFF024, 0x7FFFF000), (2**32 - 1, 2**32 - 1)],
)
def test_a_wav_whose_sizes_were_never_filled_in_is_whole(tmp_path, riff, data):
    content = bytearray((path := write_noise(tmp_path / "a.wav")).read_bytes())
    whole = read_audio(path).samples
    content[4:8], content[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    path.write_bytes(content)
    np.testing.assert_array_equal(read_audio(path).samples, whole)


@pytest.mark.parametrize(
    "tail",
    [
        b"LIST\xe8\3\0\0" + b"x" * 1000,
        b"LIST\xe8\3\0\0" + b"x" * 500,
        b"cue \x01\1\0\0" + b"x" * 257 + b"id3 \0\2\0\0" + b"x" * 512,
        b"ID3\3\0" + b"x" * 900,
        b"TAG" + b"x" * 125,
    ],
    ids=["tag", "cut tag", "odd chunk unpadded", "ID3v2", "ID3v1"],
)
def test_what_follows_the_samples_of_a_wav_is_not_audio(tmp_path, tail):
    path = write_noise(tmp_path / "a.wav")
    path.write_bytes(path.read_bytes() + tail)
    assert len(read_audio(path).samples) == 8000


def test_joined_sphere_files_are_whole(tmp_path):
    parts = [write_noise(tmp_path / f"{n}.sph", seed=n, format="NIST") for n in range(2)]
    (tmp_path / "both").write_bytes(b"".join(part.read_bytes() for part in parts))
    expected = np.concatenate([read_audio(part).samples for part in parts])
    np.testing.assert_array_equal(read_audio(tmp_path / "both").samples, expected)


def test_a_plain_wav_loads_no_other_decoder(tmp_path):
    code = "import sys, twosec.io.audio as audio; audio.read_audio(sys.argv[1]); print(*sys.modules)"
    assert not {"av", "desphere", "bs4"} & set(
        run(sys.executable, "-c", code, write_noise(tmp_path / "a.wav")).split()
    )


@pytest.mark.parametrize("gain", [1, 0.3])
def test_one_voice_saved_as_stereo_is_mono(tmp_path, gain):
    rng = np.random.default_rng(0)
    voice = rng.uniform(-0.3, 0.3, 8000)
    soundfile.write(
        tmp_path / "a.wav", np.column_stack([voice, gain * voice + rng.normal(0, 1e-3, 8000)]), 8000
    )
    assert read_audio(tmp_path / "a.wav").samples == pytest.approx(voice, abs=1e-4)


def test_two_channels_are_never_mixed_but_identical_ones_are_mono(tmp_path):
    sides = soundfile.read(write_noise(tmp_path / "call.wav", channels=2), dtype="float32")[0]
    with pytest.raises(UnusableAudio, match="2 different channels; choose one"):
        read_audio(tmp_path / "call.wav")
    DataDir([Utterance("b", "b", str(tmp_path / "call.wav"), channel=1)]).write(tmp_path / "data")
    np.testing.assert_array_equal(load(*read_data_dir(tmp_path / "data").utterances)[0]["b"], sides[:, 1])
    soundfile.write(tmp_path / "twice.wav", sides[:, [0, 0]], 16000)
    np.testing.assert_array_equal(read_audio(tmp_path / "twice.wav").samples, sides[:, 0])


def test_unusable_audio_is_listed_with_its_reason(tmp_path):
    for name, container in [("wav", "WAV"), ("sph", "NIST"), ("flac", "FLAC")]:
        whole = write_noise(tmp_path / "good", seconds=2, format=container).read_bytes()
        (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("not a recording")
    for name, samples in [("header", []), ("zeros", np.zeros(900)), ("nan", np.full(900, np.nan))]:
        soundfile.write(tmp_path / name, samples, 16000, "FLOAT", format="WAV")
    loaded, skipped = load(*(Utterance(path.name, "s", str(path)) for path in tmp_path.iterdir()))
    reasons = {
        "empty": "is empty",
        "text": "not audio",
        "header": "no audio",
        "zeros": "silence",
        "nan": "NaN",
    }
    reasons |= dict.fromkeys(("wav", "sph", "flac"), "truncated")
    assert list(loaded) == ["good"]
    assert {name: reason for name, reason in reasons.items() if reason in skipped[name]} == reasons


@pytest.mark.parametrize("name", ['it\'s "é" $HOME.wav', "touch pwned |", "take:12", "space "])
def test_a_name_never_becomes_a_command(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = write_noise(tmp_path / "a; touch pwned; b" / name)
    DataDir([Utterance("u", "s", file_source(path))]).write(tmp_path / "data")
    assert len(load(*read_data_dir(tmp_path / "data").utterances)[0]["u"]) == 8000
    assert not (tmp_path / "pwned").exists()


def test_a_piped_wav_of_unknown_length_is_whole(tmp_path):
    content = bytearray(write_noise(tmp_path / "a.wav").read_bytes())
    content[4:8] = content[40:44] = b"\xff\xff\xff\xff"
    (tmp_path / "a.wav").write_bytes(content)
    assert len(load(Utterance("u", "s", f"cat {tmp_path}/a.wav |"))[0]["u"]) == 8000


def test_a_command_that_fails_or_writes_nothing_is_quoted():
    with pytest.raises(UserError, match=r"u7: .* exited with code 3 and said: no such tape"):
        load(Utterance("u7", "s", "echo no such tape >&2; exit 3 |"))
    assert "code 0 and said: hm" in load(Utterance("u7", "s", "echo hm >&2 |"))[1]["u7"]


def test_a_segment_past_the_end_is_found_before_any_work(tmp_path):
    audio = write_noise(tmp_path / "r.wav", seconds=1)
    write_tables(tmp_path, wav_scp=f"r {audio}", utt2spk="a s\nb s", segments="a r 0 1.01\nb r 0.5 2")
    with pytest.raises(UserError, match=r"segments:2: b: the segment reaches 2 s, past the end"):
        check_recordings(read_data_dir(tmp_path).utterances)


@given(
    st.sampled_from(["WAV", "NIST", "FLAC"]),
    st.dictionaries(st.integers(0, 160), st.integers(0, 255), max_size=4),
)
def test_damaged_headers_give_finite_audio_or_a_clear_error(tmp_path_factory, container, damage):
    path = write_noise(tmp_path_factory.getbasetemp() / "damaged", seconds=0.05, format=container)
    path.write_bytes(bytes(damage.get(place, byte) for place, byte in enumerate(path.read_bytes())))
    with suppress(UserError):
        assert np.isfinite(read_audio(path, channel=0).samples).all()
