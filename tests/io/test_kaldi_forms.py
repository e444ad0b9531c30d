"""What Kaldi's programs read and write, we read alike."""

import os
import subprocess

import numpy as np
import pytest
import soundfile
from programs import noise_data_dir, run, write_noise, write_tables

from twosec.errors import UserError
from twosec.features.spectral.cepstra import CepstraSettings, compute_cepstra
from twosec.io.archive import Archive
from twosec.io.audio import read_audio
from twosec.io.conf import load_settings, read_conf
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.kaldi_ark import read_ark, write_ark

MATRIX = np.arange(30, dtype=np.float32).reshape(10, 3)


@pytest.fixture
def shell(kaldi, tmp_path, monkeypatch):
    """Runs Kaldi's programs in the test's folder, and says whether they succeeded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{kaldi}")
    return lambda command: (
        not subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True).returncode
    )


SIDE_TABLES = [
    {"segments": "b-1 r 0 1 1\na-1 r 0.5 1.5 1\n"},
    {"segments": "b-1 r 0 1 1\na-1 r 0.5 1.5 0\n"},
    {"segments": "b-1 r 0 1 1\na-1 r 0 -1 1\n", "reco2file_and_channel": "r call B\n"},
]


def unsorted_call(folder, tables):
    audio = write_noise(folder / "call.wav", seconds=2, channels=2)
    return write_tables(folder / "data", wav_scp=f"r {audio}\n", utt2spk="b-1 b\na-1 a\n", **tables)


@pytest.mark.parametrize(
    "tables", [*SIDE_TABLES, {"segments": "b-1 r 0 1\na-1 r 1 2\n", "reco2file_and_channel": "r call B\n"}]
)
def test_fixing_leaves_each_channel_where_it_was(tmp_path, tables):
    run("utils/fix_data_dir.py", data := unsorted_call(tmp_path, tables))
    assert {path.name for path in data.glob("[!.]*")} == {"wav.scp", "utt2spk", "spk2utt", *tables}
    for name, text in tables.items():
        assert (data / name).read_text().splitlines() == sorted(text.splitlines())


@pytest.mark.parametrize("tables", SIDE_TABLES)
def test_after_fixing_kaldi_takes_the_same_side(shell, tmp_path, tables):
    run("utils/fix_data_dir.py", data := unsorted_call(tmp_path, tables))
    (tmp_path / "out.scp").write_text("a-1 a-1.wav\nb-1 b-1.wav\n")
    assert shell("extract-segments scp:data/wav.scp data/segments scp:out.scp")
    for utterance in read_data_dir(data).utterances:
        ours = read_audio(utterance.source, utterance.channel, utterance.start, utterance.end).samples
        np.testing.assert_array_equal(soundfile.read(f"{utterance.id}.wav", dtype="float32")[0], ours)


def test_audio_in_an_ark(shell, tmp_path):
    data = noise_data_dir(tmp_path / "data")
    run("steps/compute_mfcc.py", "--nj=1", data, "plain")
    write_tables(tmp_path / "packed", utt2spk=(data / "utt2spk").read_text())
    assert shell("wav-copy scp:data/wav.scp ark,scp:wav.ark,packed/wav.scp")
    run("steps/compute_mfcc.py", "--nj=1", "packed", "from_ark")
    np.testing.assert_equal(dict(Archive("from_ark")), dict(Archive("plain")))
    assert read_data_dir("packed", tmp_path).utterances[0].source == f"{tmp_path}/wav.ark:5"
    (tmp_path / "wav.ark").write_bytes(bytes(len((tmp_path / "wav.ark").read_bytes())))
    assert "has no WAV at byte 5" in run("steps/compute_mfcc.py", "--nj=1", "packed", "from_ark", fails=True)


@pytest.mark.parametrize(
    "entry",
    [
        "f.ark:2[4:12]",
        "f.ark:2[4:13]",
        "f.ark:2[11:12]",
        "f.ark:2[0:9,1:3]",
        "copy-matrix f.ark:2 - |",
        "copy-matrix --binary=false f.ark:2 - |",
        "copy-matrix f.ark:2 - |[2:3,0:1]",
        "copy-matrix absent - |",
        "copy-matrix f.ark:2 - | head -c 30 |",
    ],
)
def test_feature_entries_are_read_or_refused_as_kaldi_does(shell, tmp_path, entry):
    write_ark("f.ark", [("a", MATRIX)])
    (tmp_path / "feats.scp").write_text(f"a {entry}\n")
    if shell("copy-feats scp:feats.scp ark:theirs.ark"):
        np.testing.assert_array_equal(Archive(".")["a"], dict(read_ark("theirs.ark"))["a"])
    else:
        with pytest.raises(UserError, match=r"feats\.scp:1: "):
            Archive(".")["a"]


def test_a_text_vector_may_start_with_an_integer(shell, tmp_path):
    (tmp_path / "in.ark").write_text("a [ 1 0.5 -2e-3 ]\nb  [ 0 7 1.25 ]")
    assert shell("copy-vector ark:in.ark ark:theirs.ark")
    np.testing.assert_equal(dict(read_ark("in.ark")), dict(read_ark("theirs.ark")))


def test_a_conf_that_kaldi_reads(shell, tmp_path):
    (tmp_path / "mfcc.conf").write_text(
        "--num-ceps=20#comment\n--allow-downsample=true\n--allow_upsample\n"
        "--htk-compat=false # as ever\n--dither=0\n"
    )
    (tmp_path / "wav.scp").write_text(f"a {write_noise(tmp_path / 'a.wav')}\n")
    assert shell("compute-mfcc-feats --config=mfcc.conf scp:wav.scp ark:theirs.ark")
    ours = compute_cepstra(*read_audio("a.wav"), load_settings(CepstraSettings, "mfcc.conf"))
    np.testing.assert_allclose(ours, dict(read_ark("theirs.ark"))["a"], atol=1e-2)


def test_a_hash_in_a_path_is_no_comment_and_other_kaldi_options_are_refused(tmp_path):
    (conf := tmp_path / "a.conf").write_text("--a=/c#/x # one / two\n--b='x#y'\n--c=1#it's/2\n#--d=/1\n")
    assert [assignment.text for assignment in read_conf(conf)] == ["/c#/x", "x#y", "1"]
    conf.write_text("--htk-compat=true\n")
    with pytest.raises(UserError, match="unknown option --htk-compat"):
        load_settings(CepstraSettings, conf)
