"""Whatever FFmpeg's own program makes is read whole, as that program decodes it."""

import gc
import json
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from programs import run, write_noise, write_tables
from waveforms import hiss, vowel

from twosec.errors import UnusableAudio, UserError
from twosec.io.archive import Archive
from twosec.io.audio import open_audio, read_audio, spool

# FFmpeg's name for the container, then its options. A leading * marks those that can't be written to a pipe.
FORMATS = [
    "wav",
    "wav -rf64 always",
    "wav -c:a pcm_mulaw -ar 8000",
    "wav -c:a libgsm_ms -ar 8000",
    "wav -c:a adpcm_ima_wav",
    "wav -c:a adpcm_ms",
    "wav -c:a g722",
    "wav -c:a g726 -ar 8000",
    "wav -c:a libmp3lame",
    "w64",
    "aiff",
    "au",
    "*caf -c:a alac",
    "flac",
    "mp3 -q:a 4 -ar 44100",
    "mp3 -q:a 4 -ar 22050 -write_xing 0",
    "mp3 -b:a 32k -ac 2",
    "mp2",
    "adts",
    "*ipod",
    "*3gp -c:a aac",
    "mp4 -movflags frag_keyframe+empty_moov",
    "ogg -c:a libvorbis",
    "ogg -c:a libopus",
    "ogg -c:a libspeex",
    "ogg -c:a flac",
    "webm -c:a libopus",
    "matroska -c:a libvorbis",
    "matroska -c:a pcm_s24le",
    "asf -c:a wmav2",
    "ac3 -ar 32000",
    "wv",
    "tta",
    "flv -ar 22050",
    "voc",
    "VIDEO *mp4 -c:v mpeg4",
    "VIDEO *mov -c:v mpeg4",
    "VIDEO avi -c:a libmp3lame",
    "VIDEO mpegts",
]
COMMAND = Path(sys.executable).with_name("twosec")
VIDEO = "-f lavfi -i color=size=32x32:rate=5:duration=1"


def source(path, seconds, voiced=True):
    """It starts quietly, so that a bit rate guessed from its start is wrong."""
    sound = (
        np.concatenate([voiced * vowel(f0, seconds=0.5) + hiss(0.5, 0.01, f0) for f0 in (110, 170, 140)]) / 3
    )
    soundfile.write(path, np.r_[np.zeros(4000), np.resize(sound, round(16000 * seconds) - 4000)], 16000)
    return path


@pytest.fixture(scope="module")
def encode(ffmpeg):
    def encode(wav, jobs):
        """Each job is a format, a file, and whether it is written through a pipe. One run does them all."""
        command, pipes = [ffmpeg, "-v", "error", "-i", wav, *VIDEO.split()], []
        for form, path, piped in jobs:
            words = form.removeprefix("VIDEO ").lstrip("*").split()
            pipes += [path.open("wb")] if piped else []
            command += ["-map", "0", *["-map", "1"] * form.startswith("VIDEO"), "-f", *words]
            command.append(f"pipe:{pipes[-1].fileno()}" if piped else path)
        subprocess.run(command, check=True, pass_fds=[pipe.fileno() for pipe in pipes])
        for pipe in pipes:
            pipe.close()
        return [path for _, path, _ in jobs]

    return encode


def decoded_by(ffmpeg, paths):
    """The first channel of each, at 8 kHz."""
    inputs = [word for path in paths for word in ("-i", path)]
    options = ["-af", "pan=mono|c0=c0", "-ar", "8000", "-f", "f32le"]
    outputs = [word for n, path in enumerate(paths) for word in ("-map", f"{n}:a", *options, f"{path}.raw")]
    subprocess.run([ffmpeg, "-v", "fatal", *inputs, *outputs], check=True)
    return [np.fromfile(f"{path}.raw", np.float32) for path in paths]


@pytest.fixture(scope="module")
def grid(ffmpeg, encode, tmp_path_factory):
    """Files with no telling suffix, and their seconds by FFmpeg."""
    folder, files = tmp_path_factory.mktemp("grid"), []
    for seconds in (0.7, 9.3):
        jobs = [
            (
                form,
                folder / f"{number}-{form.split()[0].strip('*')}-{seconds}s-{'pipe' if piped else 'file'}",
                piped,
            )
            for number, form in enumerate(FORMATS)
            for piped in (False, True)[: 1 if "*" in form else 2]
        ]
        files += encode(source(folder / "source.wav", seconds, voiced=False), jobs)
    # FFmpeg 5 can't read back the RF64, Wave64 and AIFF that it writes to a pipe.
    odd = [path for path in files if path.name.startswith(("1-", "9-", "10-")) and path.name.endswith("pipe")]
    twins = [path.with_name(path.name.replace("pipe", "file")) if path in odd else path for path in files]
    lengths = dict(zip(distinct := sorted(set(twins)), map(len, decoded_by(ffmpeg, distinct)), strict=True))
    return {path: lengths[twin] / 8000 for path, twin in zip(files, twins, strict=True)}


def misses(found, expected):
    return {
        path.name: (found.get(path), seconds)
        for path, seconds in expected.items()
        if not abs((found.get(path) or 0) - seconds) < 0.1
    }


def test_the_grid_through_a_data_directory(grid, tmp_path):
    sources = {path.name: f"cat {path} |" if path.name.endswith("pipe") else path for path in grid}
    write_tables(
        tmp_path / "data",
        wav_scp="".join(f"{key} {source}\n" for key, source in sources.items()),
        utt2spk="".join(f"{key} s\n" for key in sources),
    )
    printed = run(
        "steps/compute_mfcc.py", "--nj=1", "--snip-edges=false", tmp_path / "data", tmp_path / "feats"
    )
    assert len(printed.splitlines()) == 1, "the decoders keep quiet"
    archive = Archive(tmp_path / "feats")
    assert not archive.skipped
    assert not misses({path: len(archive[path.name]) / 100 for path in grid}, grid)


def test_the_grid_through_the_command(grid, tmp_path):
    (folder := tmp_path / "calls").mkdir()
    for path in grid:
        (folder / path.name).symlink_to(path)
    piped = next(path for path in grid if path.name.endswith("webm-9.3s-pipe"))
    # Noise is refused, which spares the scoring; each answer still says how much was read.
    result = subprocess.run(
        [COMMAND, "link", "--json", folder, "/dev/stdin"], input=piped.read_bytes(), capture_output=True
    )
    assert not [line for line in result.stderr.splitlines() if b"`twosec setup`" not in line]
    answer = json.loads(result.stdout)
    recordings = answer["left_out"] + [recording for group in answer["groups"] for recording in group]
    ends = {recording["file"]: recording["end"] for recording in recordings}
    assert ends["/dev/stdin"] == ends[str(folder / piped.name)]
    assert not misses({path: ends.get(str(folder / path.name)) for path in grid}, grid)


def test_joined_files_keep_their_second_half(grid, tmp_path):
    """But for piped AIFF and Wave64, which get an error."""
    expected, found = {}, {}
    for long in (
        path for path in grid if "9.3s" in path.name and not re.search("(w64|aiff).*pipe", path.name)
    ):
        short = long.with_name(long.name.replace("9.3s", "0.7s"))
        (path := tmp_path / long.name).write_bytes(short.read_bytes() + long.read_bytes())
        with open_audio(path) as audio:
            audio.read_channels(audio.seconds - 0.5)
            found[path], expected[path] = audio.seconds, grid[short] + grid[long]
    # In bare MPEG streams, the second encoder's padding is no longer marked as such.
    assert not {
        path.name: found[path] - expected[path]
        for path in found
        if not -0.1 < found[path] - expected[path] < 0.25
    }


def test_the_blocks_of_further_channels_begin_no_wavpack_file(encode, tmp_path):
    (path,) = encode(write_noise(tmp_path / "a.wav", channels=6), [("wv", tmp_path / "a", False)])
    path.write_bytes(2 * path.read_bytes())
    with open_audio(path) as audio:
        assert (audio.seconds, audio.channels) == (1, 6)


@pytest.mark.parametrize("form", ["mp3", "adts", "ogg -c:a libvorbis", "wav", "flac"])
def test_joined_files_may_differ_in_rate_and_channels(encode, tmp_path, form):
    tone = np.sin(2 * np.pi * 440 * np.arange(32000) / 16000) / 2
    soundfile.write(tmp_path / "tone.wav", tone, 16000)
    parts = encode(
        tmp_path / "tone.wav",
        [(form, tmp_path / "a", False), (f"{form} -ar 44100 -ac 2", tmp_path / "b", False)],
    )
    (tmp_path / "both").write_bytes(b"".join(part.read_bytes() for part in parts))
    with open_audio(tmp_path / "both") as audio:
        assert (audio.rate, audio.channels, audio.seconds) == (16000, 2, pytest.approx(4, abs=0.25))
        for start in (0.5, 2.8):
            assert np.abs(np.fft.rfft(audio.read(start, start + 1).samples)).argmax() == 440


@pytest.mark.parametrize(
    "form",
    [
        "mp3 -q:a 4",
        "mp3 -b:a 8k",
        "mp2",
        "adts",
        "ipod",
        "ogg -c:a libvorbis",
        "webm -c:a libopus",
        "flac",
        "ac3 -ar 32000",
        "caf -c:a alac",
    ],
)
def test_long_files_are_kept_as_packets_and_read_alike(encode, tmp_path, monkeypatch, form):
    (path,) = encode(source(tmp_path / "a.wav", 21), [(form, tmp_path / "coded", form == "flac")])
    whole = read_audio(path).samples
    monkeypatch.setattr(spool, "SAMPLE_BUDGET_BYTES", 0)
    with open_audio(path) as audio:
        assert sum(callable(chunk.form) for chunk in audio.source._tracks[0]._chunks) >= 3
        gc.collect()
        seconds = np.random.default_rng(0).permutation(int(audio.seconds) + 1)
        pieces = {at: audio.read(at, at + 1).samples for at in seconds.tolist() if at < audio.seconds}
        assert gc.collect() == 0, "the tools seldom collect garbage, so a day of it would take gigabytes"
    again = np.concatenate([pieces[at] for at in sorted(pieces)])
    # AAC and AC-3 decoders fill some bands with noise of their own.
    assert np.std(again - whole) < np.std(whole) * (
        0.1 if form.split()[0] in ("adts", "ipod", "ac3") else 1e-3
    )


def test_opus_comes_down_to_its_recorded_rate_without_seams(encode, tmp_path, monkeypatch):
    (path,) = encode(source(tmp_path / "a.wav", 3), [("ogg -c:a libopus", tmp_path / "a", False)])
    whole = read_audio(path)
    monkeypatch.setattr(spool, "_RESAMPLED_AT_ONCE", 5000)
    assert whole.rate == 16000
    np.testing.assert_allclose(read_audio(path).samples, whole.samples, atol=1e-5)


def test_amr_keeps_its_pauses(sox, tmp_path, caplog):
    command = [sox, source(tmp_path / "a.wav", 3), "-r", "8000", "-t", "amr-nb", tmp_path / "a"]
    subprocess.run([*command, "pad", "2", "3"], check=True)
    (tmp_path / "twice").write_bytes(2 * (tmp_path / "a").read_bytes())
    samples = read_audio(tmp_path / "twice").samples
    assert len(samples) == 16 * 8000 and not caplog.text
    assert np.flatnonzero(samples.reshape(16, -1).std(axis=1) > 0.02).tolist() == [2, 3, 4, 10, 11, 12]


@pytest.mark.parametrize(("suffix", "options"), [("g722", ""), ("gsm", "-ar 8000")])
def test_headerless_telephone_files_go_by_their_suffix(encode, tmp_path, suffix, options):
    (path,) = encode(
        source(tmp_path / "a.wav", 3), [(f"{suffix} {options}", tmp_path / f"a.{suffix}", False)]
    )
    with open_audio(path) as audio:
        assert audio.seconds == pytest.approx(3, abs=0.1)


@pytest.mark.parametrize("codec", ["pcm_u8", "pcm_s16be", "pcm_s24be", "pcm_f64le", "alac"])
def test_every_sample_format_has_its_full_scale_and_its_channels(encode, tmp_path, codec):
    wav = write_noise(tmp_path / "a.wav", channels=2)
    (path,) = encode(wav, [(f"matroska -c:a {codec}", tmp_path / "a", False)])
    with open_audio(path) as audio:
        np.testing.assert_allclose(
            audio.read_channels(), soundfile.read(wav)[0], atol=2**-7 * ("u8" in codec)
        )


def test_each_track_is_a_channel(ffmpeg, tmp_path):
    tracks = [write_noise(tmp_path / f"{n}.wav", seconds=1 + n, seed=n) for n in range(2)]
    command = [
        ffmpeg,
        "-v",
        "error",
        "-i",
        tracks[0],
        "-i",
        tracks[1],
        "-map",
        "0",
        "-map",
        "1",
        "-c:a",
        "flac",
    ]
    subprocess.run([*command, tmp_path / "call.mka"], check=True)
    with open_audio(tmp_path / "call.mka") as audio:
        np.testing.assert_array_equal(audio.read_channels()[:16000, 0], read_audio(tracks[0]).samples)
        np.testing.assert_array_equal(audio.read(channel=1).samples, read_audio(tracks[1]).samples)


@pytest.mark.parametrize("form", ["wav -c:a adpcm_ms", "ogg -c:a libvorbis", "matroska -c:a flac"])
def test_tags_need_not_be_utf_8(encode, tmp_path, form):
    tags = "-metadata title=Jos\udce9 -metadata:s:a title=Jos\udce9"  # the byte of Latin-1's é
    (path,) = encode(source(tmp_path / "a.wav", 1), [(f"{form} {tags}", tmp_path / "a", False)])
    assert b"Jos\xe9" in path.read_bytes()
    assert len(read_audio(path).samples) == pytest.approx(16000, rel=0.1)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_noise(tmp_path / "private.wav")
    (tmp_path / "a.mp3").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(UnusableAudio, match="not audio"):
        read_audio("a.mp3")


@pytest.mark.parametrize("container", ["WAV", "NIST", "FLAC"])
def test_the_remedy_for_a_truncated_file_works(ffmpeg, tmp_path, container):
    whole = write_noise(tmp_path / "whole", seconds=4, format=container).read_bytes()
    (tmp_path / "FILE").write_bytes(whole[: len(whole) // 2])
    with pytest.raises(UnusableAudio, match="truncated") as refusal:
        read_audio(tmp_path / "FILE")
    remedy = re.search("`ffmpeg (.*)`", str(refusal.value))[1]
    subprocess.run([ffmpeg, "-v", "fatal", *remedy.split()], cwd=tmp_path, check=True)
    saved = read_audio(tmp_path / "NEW.wav").samples
    assert len(saved) > 1.7 * 16000
    np.testing.assert_array_equal(saved, read_audio(tmp_path / "whole").samples[: len(saved)])


def test_damage_in_the_middle_is_reported_and_the_rest_is_read(encode, tmp_path, caplog):
    (path,) = encode(source(tmp_path / "a.wav", 9), [("ipod", tmp_path / "a.m4a", False)])
    content = bytearray(path.read_bytes())
    content[20000:26000] = b"\x55" * 6000
    path.write_bytes(content)
    assert 7.5 < len(read_audio(path).samples) / 16000 < 9
    assert "packets are damaged" in caplog.text


@given(
    st.integers(0, 999),
    st.dictionaries(st.integers(0, 1500), st.integers(0, 255), max_size=6),
    st.floats(0.01, 2),
)
def test_damaged_files_give_finite_audio_or_a_clear_error(grid, tmp_path_factory, number, damage, kept):
    short = [path for path in grid if "0.7s" in path.name]
    content = short[number % len(short)].read_bytes()
    path = tmp_path_factory.getbasetemp() / "damaged-container"
    path.write_bytes(
        bytes(damage.get(at, byte) for at, byte in enumerate(content[: int(kept * len(content))]))
    )
    with suppress(UserError):
        assert np.isfinite(read_audio(path, channel=0).samples).all()
